import { mayBeFalse, numberIn, switchIn } from '../../../core/values/spelling.js';
import { excerpt } from '../../../core/values/text.js';
import { Fault, NothingFault } from './fault.js';
import { doubt, isData, isNoSpeech, spend, spendOnText } from './meter.js';

const SHORT = 30;

export type Key = string | number | boolean | null;
export type Mapping = Map<Key, Value>;

/** All that an expression can hold. Mappings are Maps, so no name reaches a prototype. */
export type Value = Key | Value[] | Mapping | Missing;
export type Present = Exclude<Value, Missing>;

/**
 * Jinja's strict `Undefined`. It is `nothing` for an aggregate of no values, and `blank` for an
 * `if` without `else`, which Jinja prints as no text.
 */
export class Missing {
  constructor(
    /** Why it is missing, and the cure. Few are ever read, so it is put into words late. */
    readonly explain: () => string,
    readonly kind: 'absent' | 'nothing' | 'blank' = 'absent',
  ) {}
}

/** A mapping that Murmur supplies, and that can say why it lacks a key. */
export class Entity extends Map<Key, Value> {
  constructor(
    readonly kind: 'agent' | 'message' | 'item' | 'records' | 'namespace' | 'loop',
    entries: Iterable<readonly [Key, Value]>,
    readonly lacks?: (key: Key, entity: Entity) => Value,
  ) {
    super(entries);
  }
}

/** A list that prints in round brackets. */
export class Tuple extends Array<Value> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

/** A pair of `groupby`, whose parts also have names. */
export class Grouping extends Tuple {
  static readonly NAMES: Key[] = ['grouper', 'list'];
}

export function tuple(entries: readonly Value[]): Value[] {
  return Object.assign(new Tuple(), entries);
}

export function present(value: Value): Present {
  if (!(value instanceof Missing)) return value;
  throw value.kind === 'absent' ? new Fault(value.explain()) : new NothingFault(value.explain());
}

export function isNumeric(value: unknown): value is number | boolean {
  return typeof value === 'number' || typeof value === 'boolean';
}

/** A value as an error names it. */
export function described(value: Present): string {
  if (value === null) return 'none';
  if (typeof value === 'string') return `the text "${excerpt(value.slice(0, 200), 40)}"`;
  if (typeof value === 'number') return `the number ${value}`;
  if (typeof value === 'boolean') return String(value);
  if (Array.isArray(value)) return 'a list';
  if (value instanceof Entity && value.kind === 'agent') return 'an agent';
  return value instanceof Entity && value.kind === 'message' ? 'a message' : 'a mapping';
}

/** No longer text is taken for a number or a switch. */
export function isShort(value: unknown): value is string {
  return typeof value === 'string' && value.length <= SHORT;
}

/** Whether it is a text that spells a number, as "12" and "007" do. */
export function isNumeral(value: unknown): boolean {
  return isShort(value) && value.trim() !== '' && Number.isFinite(Number(value));
}

export function wrongKind(wanted: string, value: Present): Fault {
  const isConvertible = isNumeral(value) && wanted.includes('number');
  const cure = isConvertible ? '; a text of digits becomes a number with | float' : '';
  return new Fault(`needs ${wanted}, but gets ${described(value)}${cure}`);
}

export function asNumber(value: Value): number {
  if (isNumeric(value)) return Number(value);
  throw wrongKind('a number', present(value));
}

export function asInteger(value: Value): number {
  if (isNumeric(value) && Number.isInteger(Number(value))) return Number(value);
  throw wrongKind('a whole number', present(value));
}

export function asString(value: Value): string {
  if (typeof value !== 'string') throw wrongKind('a text', present(value));
  spendOnText(value.length);
  return value;
}

export function asMapping(value: Value): Mapping {
  if (value instanceof Map) return value;
  throw wrongKind('a mapping', present(value));
}

export function asKey(value: Value): Key {
  const key = present(value);
  if (typeof key === 'object' && key !== null) throw wrongKind('a number or a text as a key', key);
  if (typeof key === 'string') spendOnText(key.length);
  return key;
}

/** What a loop over it gives: entries, keys or characters. */
export function asList(value: Value): Value[] {
  if (typeof value === 'string') return asList([...value]);
  if (value instanceof Map) return asList([...value.keys()]);
  if (!Array.isArray(value)) throw wrongKind('a list', present(value));
  spend(value.length);
  return value;
}

/** Results are finite, and -0 is 0, so that they survive JSON. */
export function finite(number: number): number {
  if (Number.isFinite(number)) return number + 0;
  throw new Fault(
    'gives a number that is too large or undefined; bound its inputs with min and max',
  );
}

/** Jinja's truth, for choosing between values. */
export function isFilled(value: Value): boolean {
  if (value instanceof Missing && value.kind === 'blank') return false;
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : Boolean(present(value));
}

/** The same, for a condition. */
export function truthy(value: Value): boolean {
  const deniesItself = isShort(value) && (switchIn(value) === false || numberIn(value) === 0);
  const isFalseInData = isShort(value) && mayBeFalse(value) && isData(value);
  if (isFalseInData || (deniesItself && isNoSpeech(value))) {
    doubt(
      `${described(value)} would count as true, as any text does; write false, or compare it, as in x == 'yes' or x != ''`,
    );
  }
  return isFilled(value);
}
