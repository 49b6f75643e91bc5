import { suggest } from '../../../core/input/errors.js';
import { counted, excerpt } from '../../../core/values/text.js';
import { Fault } from './fault.js';
import { spend } from './meter.js';
import { repr } from './print.js';
import {
  asInteger,
  asKey,
  asList,
  described,
  Entity,
  Grouping,
  isNumeric,
  Missing,
  present,
  tuple,
  Tuple,
  wrongKind,
  type Key,
  type Mapping,
  type Value,
} from './value.js';

function valueIn(mapping: Mapping, key: Key): Value {
  const value = mapping.get(key);
  if (value !== undefined) return value;
  if (mapping instanceof Entity && mapping.lacks) return mapping.lacks(key, mapping);

  return new Missing(() => {
    const keys = [...mapping.keys()].slice(0, 100).map((known) => excerpt(repr(known), 40));
    return `the mapping has no key ${excerpt(repr(key), 40)}; ${suggest(repr(key), keys)}`;
  });
}

function isAgentOrMessage(value: Value): boolean {
  return value instanceof Entity && (value.kind === 'agent' || value.kind === 'message');
}

/** `whole.key` and `whole[key]`. A name of a list of agents or messages gives that of each. */
export function lookUp(whole: Value, index: Value): Value {
  const [from, key] = [present(whole), asKey(index)];
  if (from instanceof Map) return valueIn(from, key);
  if (from instanceof Grouping && Grouping.NAMES.includes(key)) {
    return lookUp(from, Grouping.NAMES.indexOf(key));
  }

  if (Array.isArray(from) && typeof key === 'string' && from.every(isAgentOrMessage)) {
    return asList(from).map((entry) => lookUp(entry, key));
  }
  if ((Array.isArray(from) || typeof from === 'string') && isNumeric(key)) {
    const entries = typeof from === 'string' ? asList(from) : from;
    const entry = entries.at(asInteger(key));
    if (entry !== undefined) return entry;

    const size = counted(entries.length, 'entry', 'entries');
    return new Missing(
      () => `[${key}] is not in a list of ${size}; test the list first, or add | default(…)`,
    );
  }
  return new Missing(() => `${described(from)} has no ${excerpt(repr(key), 40)}`);
}

/** Python's `whole[start:stop:step]`. */
export function slice(whole: Value, [start = null, stop = null, step = null]: Value[]): Value {
  const from = present(whole);
  if (typeof from !== 'string' && !Array.isArray(from)) throw wrongKind('a list or a text', from);

  const entries = typeof from === 'string' ? asList(from) : from;
  const stride = step === null ? 1 : asInteger(step);
  if (stride === 0) throw new Fault('the step of a slice cannot be 0');

  const [low, high] = stride > 0 ? [0, entries.length] : [-1, entries.length - 1];
  const place = (given: Value, otherwise: number): number => {
    if (given === null) return otherwise;
    const at = asInteger(given);
    return Math.min(high, Math.max(low, at < 0 ? at + entries.length : at));
  };
  const first = place(start, stride > 0 ? low : high);
  const end = place(stop, stride > 0 ? high : low);

  const length = Math.max(0, Math.ceil((end - first) / stride));
  spend(length);
  const part = Array.from({ length }, (_, at) => entries[first + at * stride] ?? null);
  if (typeof from === 'string') return part.join('');
  return from instanceof Tuple ? tuple(part) : part;
}
