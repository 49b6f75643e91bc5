import { marksGap, switchIn } from '../../../core/values/spelling.js';
import { contains, equal, order } from './compare.js';
import { Fault } from './fault.js';
import { percentFormat } from './format.js';
import { allowList, allowText, doubt, isNoSpeech } from './meter.js';
import { textOf } from './print.js';
import {
  asInteger,
  asNumber,
  described,
  finite,
  isNumeral,
  isNumeric,
  isShort,
  present,
  tuple,
  Tuple,
  type Value,
} from './value.js';

type Operator<T = Value> = (left: Value, right: Value) => T;

function arithmetic(compute: (a: number, b: number) => number): Operator {
  return (left, right) => finite(compute(asNumber(left), asNumber(right)));
}

function divisor(number: number): number {
  if (number !== 0) return number;
  throw new Fault('divides by zero; guard it, as in a / b if b else 0');
}

/** Python's remainder has the sign of the divisor. */
export function remainder(a: number, b: number): number {
  const rest = a % divisor(b);
  return rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest;
}

function concatenated(a: string, b: string): string {
  allowText(a.length + b.length);
  return a + b;
}

export function add(left: Value, right: Value): Value {
  const [a, b] = [present(left), present(right)];
  if (isNumeric(a) && isNumeric(b)) return finite(Number(a) + Number(b));
  if (typeof a === 'string' && typeof b === 'string') {
    if (isNumeral(a) && isNumeral(b) && isNoSpeech(a))
      doubt(
        `+ would join ${described(a)} and ${described(b)}; convert with | float, or join with ~`,
      );
    return concatenated(a, b);
  }

  if (Array.isArray(a) && Array.isArray(b)) {
    allowList(a.length + b.length);
    return a instanceof Tuple ? tuple(a.concat(b)) : a.concat(b);
  }
  const cure = [a, b].some(Array.isArray)
    ? 'sum() adds up a list, and list + [entry] extends one'
    : '~ joins texts, and | float makes a number of a text';
  throw new Fault(`cannot add ${described(a)} and ${described(b)}; ${cure}`);
}

/** Whether a text stands for a value, as "34", "$5" and "no" do, and is no rule or filler to repeat. */
function standsForValue(text: string): boolean {
  return isShort(text) && (/\d/.test(text) || marksGap(text) || switchIn(text) !== undefined);
}

function multiply(left: Value, right: Value): Value {
  const [repeated, factor] = isNumeric(left) ? [right, left] : [left, right];
  if (typeof repeated !== 'string' && !Array.isArray(repeated)) {
    return finite(asNumber(left) * asNumber(right));
  }

  const times = repeated.length === 0 ? 0 : Math.max(0, asInteger(factor));
  if (typeof repeated === 'string') {
    if (standsForValue(repeated))
      doubt(`* would repeat ${described(repeated)}; make it a number, in the data or with | float`);
    allowText(repeated.length * times);
    return repeated.repeat(times);
  }
  allowList(repeated.length * times);
  const entries = Array.from({ length: times }).flatMap(() => repeated);
  return repeated instanceof Tuple ? tuple(entries) : entries;
}

const modulo = arithmetic(remainder);

export const OPERATORS = new Map<string, Operator>([
  ['+', add],
  ['-', arithmetic((a, b) => a - b)],
  ['*', multiply],
  ['/', arithmetic((a, b) => a / divisor(b))],
  ['//', arithmetic((a, b) => Math.round((a - remainder(a, b)) / b))],
  ['%', (a, b) => (typeof a === 'string' ? percentFormat(a, b) : modulo(a, b))],
  ['**', arithmetic((a, b) => a ** b)],
  ['~', (a, b) => concatenated(textOf(a), textOf(b))],
]);

export const COMPARISONS = new Map<string, Operator<boolean>>([
  ['==', equal],
  ['!=', (a, b) => !equal(a, b)],
  ['<', (a, b) => order(a, b) < 0],
  ['<=', (a, b) => order(a, b) <= 0],
  ['>', (a, b) => order(a, b) > 0],
  ['>=', (a, b) => order(a, b) >= 0],
  ['in', (a, b) => contains(b, present(a))],
  ['not in', (a, b) => !contains(b, present(a))],
]);
