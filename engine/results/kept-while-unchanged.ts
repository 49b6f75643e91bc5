import { LRUCache } from 'lru-cache';
import { tableVersions } from '../../adapters/postgres/analyses.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { digest } from '../../core/values/hash.js';
import type { Context } from '../context.js';
import { scoresOf } from '../scores/stored.js';

/** Each may hold something for every episode of a sweep. */
const KEPT = 4;

type Work<Query, Result> = (context: Context, sweep: SweepRow, query: Query) => Promise<Result>;

/** Keeps the latest results until their sweep or its scores change, so that turning a page is quick. */
export function keptWhileUnchanged<Query, Result extends object>(
  work: Work<Query, Result>,
): Work<Query, Result> {
  const kept = new LRUCache<string, Result>({ max: KEPT });

  return async (context, sweep, query) => {
    const scores = (await scoresOf(context.db, sweep)).map((score) => score.sweep.id);
    const tables = await tableVersions(context.db, [sweep.id, ...scores]);
    const key = digest([sweep.creation, sweep.position, tables, query]);

    const result = kept.get(key) ?? (await work(context, sweep, query));
    kept.set(key, result);
    return result;
  };
}
