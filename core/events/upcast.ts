// What was stored under an earlier release of a study, with the defaults that it has gained since.
import type { ZodType } from 'zod';
import type { Study } from '../study/study.js';
import type { Definition } from '../sweep/definition.js';
import { isRecord } from '../values/is-record.js';
import { isEngineFact } from './episode-facts.js';
import type { Fact } from './fact.js';

/** `stored`, with whatever keys only `current` has. No stored value changes. */
export function filledFrom(stored: unknown, current: unknown): unknown {
  if (Array.isArray(stored) && Array.isArray(current)) {
    return stored.map((entry, at) => filledFrom(entry, current[at]));
  }
  if (!isRecord(stored) || !isRecord(current)) return stored === undefined ? current : stored;

  const keys = new Set([...Object.keys(stored), ...Object.keys(current)]);
  return Object.fromEntries([...keys].map((key) => [key, filledFrom(stored[key], current[key])]));
}

function upcast(schema: ZodType, stored: unknown): unknown {
  return filledFrom(stored, schema.safeParse(stored).data);
}

/** The cells keep their ids, and so do their episodes. */
export function upcastDefinition(study: Study, definition: Definition): Definition {
  const cells = [...definition.cells].map(
    ([id, cell]) => [id, { ...cell, params: upcast(study.params, cell.params) }] as const,
  );
  return { ...definition, cells: new Map(cells) };
}

export function upcastFacts(study: Study, facts: Fact[]): Fact[] {
  return facts.map((fact) =>
    isEngineFact(fact) ? fact : (study.facts.safeParse(fact).data ?? fact),
  );
}
