import { isRecord } from '../../core/values/is-record.js';
import { counted, storable } from '../../core/values/text.js';
import { Fault, LimitFault } from './language/fault.js';
import { gauge, spend } from './language/meter.js';
import { asKey, Entity, present, type Key, type Value } from './language/value.js';
import { DEEPEST_VALUE, LONGEST_STORED } from './limits.js';

/** Holds the entries of a mapping whose keys a JSON object would retype or reorder. */
const PAIRS = '$pairs';
const WHOLE_NUMBER = /^(0|-?[1-9]\d{0,14})$/;
/** Storing costs more than computing, so that a round's events stay small. */
const CHARACTERS_PER_STEP = 4;

function suitsObject(key: Key): boolean {
  return typeof key === 'string' && !/^(\d+|\$pairs|__proto__)$/.test(key) && key === storable(key);
}

/** A value as JSON for an event, with its size in characters. */
export function stored(whole: Value): { json: unknown; size: number } {
  let size = 0;

  function encode(given: Value, depth: number): unknown {
    const value = present(given);
    const length = typeof value === 'object' ? 2 : JSON.stringify(value).length + 1;
    spend(1 + length / CHARACTERS_PER_STEP);

    if ((size += length) > LONGEST_STORED || depth > DEEPEST_VALUE) {
      const limit = `${counted(LONGEST_STORED, 'character')} or ${DEEPEST_VALUE} levels`;
      throw new LimitFault(
        `the value has more than ${limit}; keep only its last part, as in past[-20:]`,
      );
    }
    if (value instanceof Entity && value.kind === 'agent') {
      throw new Fault(
        'a variable cannot hold an agent; keep its seat (.agent), or one of its values',
      );
    }

    const inner = (entry: Value): unknown => encode(entry, depth + 1);
    if (Array.isArray(value)) return value.map(inner);
    if (!(value instanceof Map)) return typeof value === 'string' ? storable(value) : value;

    const pairs = [...value].map(([key, entry]) => [inner(key), inner(entry)]);
    return [...value.keys()].every(suitsObject) ? Object.fromEntries(pairs) : { [PAIRS]: pairs };
  }

  const json = encode(whole, 0);
  gauge('stored', size);
  return { json, size };
}

function decoded(
  json: unknown,
  entriesOf: (record: Record<string, unknown>) => [Key, unknown][],
): Value {
  if (Array.isArray(json)) return json.map((entry) => decoded(entry, entriesOf));
  if (isRecord(json)) {
    return new Map(entriesOf(json).map(([key, entry]) => [key, decoded(entry, entriesOf)]));
  }
  const isScalar =
    typeof json === 'string' || typeof json === 'number' || typeof json === 'boolean';
  return isScalar ? json : null;
}

export function fromStored(json: unknown): Value {
  return decoded(json, (record) => {
    const pairs = record[PAIRS];
    if (!Array.isArray(pairs)) return Object.entries(record);
    return pairs.map(([key, entry]) => [asKey(fromStored(key)), entry]);
  });
}

/** A value of the sweep file. JSON has made text of the keys that were numbers in YAML. */
export function fromWritten(json: unknown): Value {
  return decoded(json, (record) =>
    Object.entries(record).map(([key, entry]) => [
      WHOLE_NUMBER.test(key) ? Number(key) : key,
      entry,
    ]),
  );
}

export function fromData(json: unknown): Value {
  return decoded(json, Object.entries);
}

/** As plain JSON, in which every key is text. */
export function plain(value: Value): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!(value instanceof Map)) return present(value);
  return Object.fromEntries([...value].map(([key, entry]) => [key, plain(entry)]));
}

/** A variable after a change that is stored as what was appended to it. */
export function withAppended(old: Value | undefined, more: Value): Value {
  return Array.isArray(old) ? old.concat(more) : `${old}${more}`;
}
