import { order } from '../compare.js';
import { Fault } from '../fault.js';
import { percentFormat, rounded } from '../format.js';
import { allowText, doubt, isData, spend } from '../meter.js';
import { joinEach, textOf } from '../print.js';
import {
  asInteger,
  asList,
  asNumber,
  asString,
  described,
  finite,
  isFilled,
  isNumeric,
  Missing,
  present,
  truthy,
  tuple,
  type Value,
} from '../value.js';
import { builtins, taking, type Builtin, type Parameter } from './builtin.js';
import { listFilters } from './list-filters.js';
import { capitalized, indented, replaced, stripped, truncated } from './texts.js';

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const NO_DEFAULT = new Missing(() => 'no default is given');

function onText(parameters: Parameter[], run: (text: string, ...rest: Value[]) => Value): Builtin {
  return taking(['text', ...parameters], (value, ...rest) => run(asString(textOf(value)), ...rest));
}

function converting(convert: (number: number) => number): Builtin {
  return taking(['value', ['default', NO_DEFAULT]], (given, otherwise) => {
    const value = present(given);
    const isNumber =
      typeof value === 'string' ? NUMBER.test(asString(value).trim()) : isNumeric(value);
    if (isNumber) return finite(convert(Number(value)));
    if (otherwise !== NO_DEFAULT) return otherwise;

    if (typeof value !== 'string' || isData(value))
      doubt(
        `would make 0 of ${described(value)}; correct it, or give a default, as in x | float(none)`,
      );
    return 0;
  });
}

function round(value: Value, precision: Value, method: Value): Value {
  const [number, digits] = [asNumber(value), asInteger(precision)];
  if (method === 'common') return finite(rounded(number, digits));
  if (method !== 'ceil' && method !== 'floor') {
    throw new Fault("its method is 'common', 'ceil' or 'floor'");
  }
  const scale = Number(`1e${digits}`);
  return finite(Math[method](number * scale) / scale);
}

/** As Jinja writes it: keys in order, and only ASCII that is safe in HTML. */
function json(given: Value, indent: string | null, margin = '\n'): string {
  const value = present(given);
  if (typeof value === 'number') return textOf(value);
  if (typeof value !== 'object' || value === null) {
    return asString(JSON.stringify(value)).replace(/[<>&'\x7f-\uffff]/g, (unit) => {
      spend(1);
      return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    });
  }

  const inner = margin + (indent ?? '');
  const separator = indent === null ? ', ' : `,${inner}`;
  const keyOf = (key: Value): string => json(typeof key === 'string' ? key : json(key, null), null);
  const body = Array.isArray(value)
    ? joinEach(value, (entry) => json(entry, indent, inner), separator)
    : joinEach(
        [...value].sort(([a], [b]) => order(a, b)),
        ([key, entry]) => `${keyOf(key)}: ${json(entry, indent, inner)}`,
        separator,
      );
  const spaced = indent === null || body === '' ? body : inner + body + margin;
  return Array.isArray(value) ? `[${spaced}]` : `{${spaced}}`;
}

const orDefault = taking(
  ['value', ['default_value', ''], ['boolean', false]],
  (value, otherwise, ifFalse) =>
    value instanceof Missing || (truthy(ifFalse) && !isFilled(value)) ? otherwise : value,
);

export const FILTERS: Map<string, Builtin> = builtins({
  default: orDefault,
  d: orDefault,

  abs: taking(['number'], (number) => Math.abs(asNumber(number))),
  int: converting(Math.trunc),
  float: converting(Number),
  round: taking(['number', ['precision', 0], ['method', 'common']], round),

  string: onText([], String),
  safe: onText([], String),
  upper: onText([], (text) => text.toUpperCase()),
  lower: onText([], (text) => text.toLowerCase()),
  capitalize: onText([], capitalized),
  title: onText([], (text) => joinEach(text.split(/([-\s({[<]+)/), capitalized, '')),
  trim: onText([['chars', null]], (text, chars) => stripped(text, chars, 'both')),
  wordcount: onText([], (text) => asList(text.match(/[\p{L}\p{N}_]+/gu) ?? []).length),
  replace: onText(['old', 'new', ['count', null]], (text, old, fresh, count) =>
    replaced(text, textOf(old), textOf(fresh), count),
  ),
  indent: onText(
    [
      ['width', 4],
      ['first', false],
      ['blank', false],
    ],
    indented,
  ),
  truncate: onText(
    [
      ['length', 255],
      ['killwords', false],
      ['end', '...'],
      ['leeway', 5],
    ],
    truncated,
  ),
  format: ({ values: [text = null, ...values], named }) =>
    percentFormat(textOf(text), named.size > 0 ? new Map(named) : tuple(values)),
  tojson: taking(['value', ['indent', null]], (value, indent) => {
    if (indent === null) return json(value, null);
    allowText(asInteger(indent));
    return json(value, ' '.repeat(Math.max(0, asInteger(indent))));
  }),

  ...listFilters(() => FILTERS),
});
