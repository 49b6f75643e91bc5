import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { modelSchema } from '../../core/calls/agent-model.js';
import type { Model } from '../../core/calls/model.js';
import type { Episode } from '../../core/episode/episode.js';
import { parseInput } from '../../core/input/parse-input.js';
import type { DataRow } from '../../core/items/read-rows.js';
import { programSchema } from '../../core/python/hosts.js';
import type { RoundContext } from '../../core/study/question.js';
import { EDITION, neutralUnlessSaid, withModelDefaults } from '../../core/sweep/defaults.js';

const pythonSchema = z.strictObject(
  { ...programSchema.shape, edition: z.int().optional() },
  'must be FILE.py:FUNCTION at the top of a sweep file, which "murmur run" or the Python package starts',
);

/** A cell: which code it plays, beside the parameters that the code may read. */
export const paramsSchema = z.looseObject({
  python: pythonSchema,
  model: z.union([modelSchema, z.array(modelSchema)]).optional(),
});
export type Params = z.infer<typeof paramsSchema>;

export type PythonEpisode = Episode<Params, DataRow | null>;
export type PythonRound = RoundContext<Params, DataRow | null>;

/** The code can name any model, which then gets its defaults as it is asked. So the cell names its edition. */
export function withDefaults(params: Params, edition: number): Params {
  return { ...neutralUnlessSaid(params), python: { ...params.python, edition } };
}

/** What `ep.params` holds. */
export function ownParams({ python, ...own }: Params): Record<string, unknown> {
  return own;
}

const models = new LRUCache<string, Model>({ max: 1000 });

/** A model as the code wrote it. Throws an InputError. */
export function modelOf(written: unknown, { python: { edition = EDITION } }: Params): Model {
  const key = `${edition} ${JSON.stringify(written)}`;
  const known = models.get(key);
  if (known) return known;

  const model = withModelDefaults(
    parseInput(modelSchema, written, (path) => ["an agent's model", ...path]),
    edition,
  );
  models.set(key, model);
  return model;
}
