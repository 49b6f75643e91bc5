import { lockProjection } from '../../adapters/postgres/applied.js';
import type { Sql } from '../../adapters/postgres/database.js';
import { episodesById, type EpisodeRow } from '../../adapters/postgres/episodes.js';
import { deleteMetricRows } from '../../adapters/postgres/metric-schema.js';
import { appendToSweep } from '../../adapters/postgres/sweep-stream.js';
import {
  deleteSweep,
  findSweep,
  lockName,
  pendingOf,
  type SweepRow,
} from '../../adapters/postgres/sweeps.js';
import type { Cause } from '../../core/events/cause.js';
import { InputError } from '../../core/input/errors.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import { hasStopped } from '../../core/sweep/looks.js';
import type { Context } from '../context.js';
import { scoresOf } from '../scores/stored.js';
import { stoppingOf } from '../stopping/state.js';

/** Appends what `decide` makes of the sweep as it is now, with nobody else appending meanwhile. */
export function changeSweep(
  { db }: Context,
  sweep: SweepRow,
  decide: (current: SweepRow, sql: Sql) => SweepFact[] | Promise<SweepFact[]>,
): Promise<boolean> {
  return db.transaction(async (sql) => {
    await lockName(sql, sweep.name);
    const current = await findSweep(sql, 'creation', sweep.creation);
    const facts = current ? await decide(current, sql) : [];

    await appendToSweep(sql, sweep.id, facts);
    return facts.length > 0;
  });
}

export const BY_OPERATOR: Cause = {
  code: 'operator',
  cause: 'an operator paused it',
  cure: 'Resume the sweep.',
};

/** The first cause stands. */
export async function pauseSweep(context: Context, sweep: SweepRow, cause: Cause): Promise<void> {
  const stop = await stoppingOf(context, sweep);
  const mayGoOn = stop !== undefined && !hasStopped(stop);
  const paused = await changeSweep(context, sweep, (current) =>
    current.paused || (pendingOf(current) === 0 && !mayGoOn)
      ? []
      : [{ type: 'sweep.paused', ...cause }],
  );
  if (paused) context.log.info({ sweep: sweep.name, ...cause }, 'the sweep is paused');
}

/** False if the episode has moved on since `head`. */
export function failEpisode(
  context: Context,
  sweep: SweepRow,
  head: EpisodeRow,
  cause: Cause,
): Promise<boolean> {
  return changeSweep(context, sweep, async (_, sql) => {
    const [now] = await episodesById(sql, [head.id]);
    const unmoved = now?.status === 'pending' && now.seq === head.seq;
    return unmoved ? [{ type: 'episode.failed', episode: head.episode, ...cause }] : [];
  });
}

/** Gives up on an episode for good, so that the sweep can be complete without it. */
export async function abandonEpisode(
  context: Context,
  sweep: SweepRow,
  head: EpisodeRow,
): Promise<void> {
  await changeSweep(context, sweep, async (_, sql) => {
    const [now] = await episodesById(sql, [head.id]);
    if (now?.status === 'completed') {
      throw new InputError(`episode ${head.episode} is complete, so there is nothing to give up`);
    }
    return now?.status === 'abandoned'
      ? []
      : [{ type: 'episode.abandoned', episode: head.episode }];
  });
}

/** Deletes a sweep whole, with its scores. Its workflows end at their next round. */
export async function removeSweep({ db }: Context, sweep: SweepRow): Promise<void> {
  await db.transaction(async (sql) => {
    await lockName(sql, sweep.name);
    const scores = (await scoresOf(sql, sweep)).map((score) => score.sweep);
    await db.checkRoomToDelete?.(sql, [sweep, ...scores]);

    for (const removed of [sweep, ...scores]) {
      await lockName(sql, removed.name);
      if (!(await lockProjection(sql, removed.id, 'alone')).exists) continue;

      await deleteMetricRows(sql, removed);
      await deleteSweep(sql, removed.id);
    }
  });
  await db.reclaim?.();
}
