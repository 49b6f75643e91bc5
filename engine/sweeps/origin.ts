import { LRUCache } from 'lru-cache';
import { commitsAfter } from '../../adapters/postgres/commits.js';
import type { Sql } from '../../adapters/postgres/database.js';
import { listSweeps, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { splitStoredName } from '../../core/score/score.js';
import { sweepFacts } from '../../core/sweep/facts.js';
import type { Primary } from '../../core/sweep/primary.js';
import type { Status } from '../../core/views/status.js';

/** What a sweep's first events say of it, and no later one changes. */
export interface Origin {
  parent?: Status['parent'];
  primary?: Primary | undefined;
  /** It has planned looks. */
  stops?: boolean;
}

const known = new LRUCache<string, Origin>({ max: 10_000 });

export async function originOf(sql: Sql, sweep: SweepRow): Promise<Origin> {
  const { sweep: scored, score } = splitStoredName(sweep.name);
  if (score !== undefined) return { parent: { sweep: scored, kind: 'score' } };

  const cached = known.get(sweep.creation);
  if (cached) return cached;

  const origin: Origin = {};
  const [first] = (await commitsAfter(sql, sweep.id, 0, 1)).rows;
  for (const fact of (first?.facts ?? []).map((stored) => sweepFacts.parse(stored))) {
    if (fact.type === 'sweep.defined') {
      origin.primary = fact.primary;
      origin.stops = fact.stop !== undefined;
    }
    if (fact.type === 'sweep.forked') origin.parent = { sweep: fact.parent, kind: 'fork' };
  }
  known.set(sweep.creation, origin);
  return origin;
}

/** The forks and scores of the sweep of this name, by their own names. */
export async function childrenOf(sql: Sql, name: string): Promise<SweepRow[]> {
  const sweeps = await listSweeps(sql);
  const origins = await Promise.all(sweeps.map((sweep) => originOf(sql, sweep)));
  return sweeps.filter((_, at) => origins[at]?.parent?.sweep === name);
}
