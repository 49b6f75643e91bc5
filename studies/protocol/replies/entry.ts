import type { FieldValue } from '../../../core/replies/wanted.js';
import { counted } from '../../../core/values/text.js';
import { Fault, LimitFault } from '../language/fault.js';
import { spend } from '../language/meter.js';
import { repr, textOf } from '../language/print.js';
import {
  asKey,
  asList,
  asNumber,
  present,
  wrongKind,
  type Key,
  type Value,
} from '../language/value.js';
import { MOST_ENTRIES } from '../limits.js';
import { compute, within } from '../playing/compute.js';
import type { Stage } from '../playing/stage.js';
import type { Entry, Field, Formula } from '../protocol.js';
import type { Agent } from '../state.js';

const STEPS_PER_ENTRY = 20;

/** A list of numbers or words, no two of which read alike. */
function asOptions(value: Value): FieldValue[] {
  if (typeof value === 'string') throw wrongKind('a list', value);
  const options = asList(value)
    .map(asKey)
    .map((option) => option ?? 'None');
  if (options.length > MOST_ENTRIES) {
    throw new LimitFault(
      `has ${options.length} entries, and the limit is ${counted(MOST_ENTRIES, 'entry', 'entries')}`,
    );
  }

  const seen = new Set<string>();
  const twice = options.find((option) => seen.size === seen.add(textOf(option)).size);
  if (twice !== undefined) throw new Fault(`lists ${repr(twice)} twice; add | unique`);
  return options;
}

function asChoices(value: Value): FieldValue[] {
  const choices = asOptions(value);
  if (choices.length > 0) return choices;
  throw new Fault(
    'is empty, so no reply could be read; skip the ask with "when" if there is nothing to choose',
  );
}

/** Under `per`, a mapping gives each key its own value, and anything else holds for all. */
export function forKey(value: Value, key: Key | undefined): Value {
  if (key === undefined || !(value instanceof Map)) return value;
  const own = value.get(key);
  if (own !== undefined) return own;
  throw new Fault(
    `gives nothing for the key ${repr(key)} of "per"; give every key, or one value for all`,
  );
}

/** What one agent is asked for in a field. */
export function entriesFor(field: Field, me: Agent, stage: Stage): Entry[] {
  const keys = field.per ? compute(field.per, stage, me, asOptions) : [undefined];
  const choices = field.choices ? compute(field.choices, stage, me, asChoices) : [];

  const bounds = (
    formula: Formula | undefined,
    round: (bound: number) => number,
  ): (number | undefined)[] => {
    const asBound = (value: Value): number | undefined => {
      if (present(value) === null) return undefined;
      return field.type === 'number' ? asNumber(value) : round(asNumber(value)) + 0;
    };
    return formula
      ? compute(formula, stage, me, (value) => keys.map((key) => asBound(forKey(value, key))))
      : [];
  };
  const [lows, highs] = [bounds(field.min, Math.ceil), bounds(field.max, Math.floor)];

  return within(field.path, stage, me, () =>
    keys.map((key, at) => {
      spend(STEPS_PER_ENTRY + choices.length);
      const [min, max] = [lows[at], highs[at]];
      if (min !== undefined && max !== undefined && min > max) {
        throw new Fault(
          `its min of ${min} is above its max of ${max}, so no reply could be read; skip the ask with "when", or mend the bounds`,
        );
      }
      const name = key === undefined ? field.name : `${field.name}_${textOf(key)}`;
      return { field, key, name, type: field.type, optional: field.optional, min, max, choices };
    }),
  );
}
