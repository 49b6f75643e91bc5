import { excerpt } from '../../../core/values/text.js';
import { Fault } from './fault.js';
import { allowText, spend } from './meter.js';
import { joinEach, repr, textOf, withLongExponent } from './print.js';
import { asInteger, asMapping, asNumber, isNumeric, Tuple, type Value } from './value.js';

const MOST_DIGITS = 30;

/** Python rounds an exact half to the even digit, where JavaScript rounds it up. */
function halfToEven(spell: (digits: number) => string, digits: number): string {
  if (digits > MOST_DIGITS) throw new Fault(`a number has at most ${MOST_DIGITS} decimals`);
  spend(10);

  const [, kept = '', rest = '', exponent = ''] =
    new RegExp(String.raw`^(\d+\.\d{${digits}})(\d*)(.*)$`).exec(spell(100)) ?? [];
  const down = kept.replace(/\.$/, '');
  return /^50*$/.test(rest) && /[02468]$/.test(down) ? down + exponent : spell(digits);
}

function fixed(size: number, digits: number): string {
  if (size >= 1e21) return `${BigInt(size)}${(0).toFixed(Math.min(digits, MOST_DIGITS)).slice(1)}`;
  return halfToEven((count) => size.toFixed(count), digits);
}

function scientific(size: number, digits: number): string {
  return withLongExponent(halfToEven((count) => size.toExponential(count), digits));
}

function general(size: number, precision: number): string {
  const digits = Math.max(1, precision) - 1;
  const exponent = Number(scientific(size, digits).split('e')[1]);
  const isPlain = exponent >= -4 && exponent <= digits;
  const text = isPlain ? fixed(size, digits - exponent) : scientific(size, digits);
  return text.includes('.') ? text.replace(/\.?0*(?=e|$)/, '') : text;
}

/** Python's `round`. */
export function rounded(number: number, digits: number): number {
  const size = Math.abs(number);
  const unit = 10 ** -digits;
  const result = digits < 0 ? Number(fixed(size / unit, 0)) * unit : Number(fixed(size, digits));
  return Math.sign(number) * result;
}

/** How one value is laid out, whether by `%` or by `format`. */
interface Layout {
  fill?: string | undefined;
  align?: string | undefined;
  sign?: string | undefined;
  width?: string | undefined;
  grouping?: string | undefined;
  precision?: string | undefined;
  type?: string | undefined;
}

function digitsOf(size: number, { type, precision }: Layout): string {
  const digits = Number(precision ?? 6);
  if (type === 'd') return fixed(asInteger(size), 0);
  if (type === 'f') return fixed(size, digits);
  if (type === 'e') return scientific(size, digits);
  if (type === '%') return `${fixed(size * 100, digits)}%`;
  return type === 'g' || precision ? general(size, digits) : textOf(size);
}

function laidOut(value: Value, layout: Layout): string {
  const { fill = ' ', sign = '', width = 0, grouping, precision, type } = layout;
  const isNumber = type ? type !== 's' : isNumeric(value);
  const align = layout.align ?? (isNumber ? '>' : '<');
  let [lead, body] = ['', ''];

  if (isNumber) {
    const number = asNumber(value);
    lead = number < 0 ? '-' : sign.replace('-', '');
    body = digitsOf(Math.abs(number), layout);
    if (grouping)
      body = body.replace(/^\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, grouping));
  } else {
    body = textOf(value);
    if (precision) body = [...body].slice(0, Number(precision)).join('');
  }

  allowText(Number(width) + body.length);
  const gap = width ? Math.max(0, Number(width) - lead.length - [...body].length) : 0;
  if (align === '=') return lead + fill.repeat(gap) + body;

  const before = { '<': 0, '^': Math.floor(gap / 2) }[align] ?? gap;
  return fill.repeat(before) + lead + body + fill.repeat(gap - before);
}

/** Replaces each match of a pattern, within the limit on a text's length. */
function substituted(
  text: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => string,
): string {
  const spell = (match: RegExpExecArray): string => match.groups?.plain ?? replace(match);
  return joinEach(text.matchAll(pattern), spell, '');
}

const PERCENT =
  /(?<plain>[^%]+)|%(?:\((?<key>\w+)\))?(?<flags>[-+ 0]*)(?<width>\d+)?(?:\.(?<precision>\d+))?(?<type>.?)/gs;

/** Python's `text % values`. */
export function percentFormat(text: string, values: Value): string {
  const waiting = values instanceof Tuple ? values.toReversed() : [values];

  const result = substituted(text, PERCENT, ({ 0: whole, groups = {} }) => {
    const { key, flags = '', width, precision, type = '' } = groups;
    if (whole === '%%') return '%';
    if (!/[srdifeg]/.test(type)) {
      throw new Fault(
        `"${excerpt(whole, 20)}" is no format; use %s, %d, %f, %e or %g, and %% for a percent sign`,
      );
    }

    const value = key === undefined ? waiting.pop() : asMapping(values).get(key);
    if (value === undefined)
      throw new Fault(`"${excerpt(whole, 20)}" has no value; give one for each %`);

    const side = flags.includes('-') ? '<' : '>';
    if (type === 's' || type === 'r') {
      return laidOut(type === 's' ? textOf(value) : repr(value), { align: side, width, precision });
    }
    const sign = ['+', ' '].find((flag) => flags.includes(flag));
    const padding =
      side === '>' && flags.includes('0') ? { fill: '0', align: '=' } : { align: side };
    if (/[feg]/.test(type)) return laidOut(value, { ...padding, sign, width, precision, type });
    return laidOut(Math.trunc(asNumber(value)), { ...padding, sign, width, type: 'd' });
  });

  if (waiting.length > 0 && !(values instanceof Map)) {
    throw new Fault('there are more values than % formats; give one for each');
  }
  return result;
}

const BRACES = /(?<plain>[^{}]+)|\{\{|\}\}|\{(?<key>\w*)(?::(?<spec>[^{}]*))?\}|[{}]/g;
const SPEC =
  /^(?:(?<fill>.)?(?<align>[<>^=]))?(?<sign>[-+ ])?(?<zero>0)?(?<width>\d{1,9})?(?<grouping>[,_])?(?:\.(?<precision>\d{1,9}))?(?<type>[sdfeg%])?$/u;

/** Python's `text.format(…)`. */
export function braceFormat(text: string, values: Value[], named: Map<string, Value>): string {
  let next = 0;

  return substituted(text, BRACES, ({ 0: whole, groups: { key, spec = '' } = {} }) => {
    if (whole === '{{' || whole === '}}') return whole.charAt(0);

    const layout = SPEC.exec(spec)?.groups;
    if (key === undefined || !layout) {
      throw new Fault(`"${excerpt(whole, 20)}" is no format; write one such as {} or {:.2f}`);
    }
    const value = /^\d*$/.test(key) ? values[key ? Number(key) : next++] : named.get(key);
    if (value === undefined)
      throw new Fault(`"${excerpt(whole, 20)}" has no value; give one for each {}`);
    if (spec === '') return textOf(value);

    const zeros = layout.zero && { fill: layout.fill ?? '0', align: layout.align ?? '=' };
    return laidOut(value, { ...layout, ...zeros });
  });
}
