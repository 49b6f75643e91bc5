import { group } from 'd3-array';
import {
  lockProjection,
  lockStreams,
  saveApplied,
  type Applied,
} from '../../adapters/postgres/applied.js';
import { streamPages } from '../../adapters/postgres/commits.js';
import type { Sql } from '../../adapters/postgres/database.js';
import { episodesByName } from '../../adapters/postgres/episodes.js';
import { upsertRows } from '../../adapters/postgres/metric-rows.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Episode } from '../../core/episode/episode.js';
import { isEngineFact } from '../../core/events/episode-facts.js';
import { SWEEP_SUBJECT, type Commit } from '../../core/events/event.js';
import type { Fact } from '../../core/events/fact.js';
import { project } from '../../core/events/projection.js';
import { codeOf, messageOf } from '../../core/input/errors.js';
import type { Row } from '../../core/values/table.js';
import { excerpt } from '../../core/values/text.js';
import { settingOf, studyOf, type Context } from '../context.js';

/** Consecutive events of one subject, ending at `seq`. */
export type Delivery = Pick<Commit, 'subject' | 'seq' | 'facts'>;

interface Stream {
  id: number;
  /** Null for the sweep's own stream, which feeds no table. */
  episode: Episode | null;
  deliveries: Delivery[];
  /** Why Postgres refused its rows. */
  refused?: string;
}

/** Postgres error classes that blame the rows or the table, so that trying again cannot help. */
const isRefusal = (error: unknown): boolean => /^(22|23|3F|42|54|P0)/.test(codeOf(error) ?? '');

/** The facts that follow `seq`, each once, or undefined if the deliveries leave a gap. */
function factsAfter(deliveries: Delivery[], seq: number): Fact[] | undefined {
  const facts: Fact[] = [];

  for (const part of deliveries) {
    const seen = seq + facts.length - (part.seq - part.facts.length);
    if (seen < 0) return undefined;
    for (const fact of part.facts.slice(seen)) facts.push(fact);
  }
  return facts;
}

/** A stream of which nothing was applied, since its deliveries do not follow `seq`. */
interface Gap {
  stream: Stream;
  seq: number;
}

async function applyTo(
  context: Context,
  sql: Sql,
  sweep: SweepRow,
  streams: Stream[],
): Promise<Gap[]> {
  const byId = new Map(streams.map((stream) => [stream.id, stream]));
  const tables = new Map<string, Row[]>();

  function tabulate(checkpoint: Applied, episode: Episode, facts: Fact[]): void {
    const study = studyOf(context, sweep);
    const sound = facts.map((fact) => (isEngineFact(fact) ? fact : study.facts.parse(fact)));
    const { rows, calls, questions, invalid } = project(study, episode, sound);

    for (const [table, keyed] of rows) {
      const list = tables.get(table) ?? [];
      for (const row of keyed.values()) list.push(Object.assign(row, { episode: episode.id }));
      if (list.length > 0) tables.set(table, list);
    }
    checkpoint.calls += calls;
    checkpoint.questions += questions;
    checkpoint.invalid += invalid;
    checkpoint.completed ||= facts.some(({ type }) => type === 'episode.completed');
  }

  if (!(await lockProjection(sql, sweep.id, 'shared')).exists) return [];

  const checkpoints = await lockStreams(sql, sweep.id, [...byId.keys()]);
  const gaps: Gap[] = [];
  let events = 0;

  for (const checkpoint of checkpoints) {
    const stream = byId.get(checkpoint.stream);
    if (!stream) continue;

    const facts = factsAfter(stream.deliveries, checkpoint.seq);
    if (!facts) {
      gaps.push({ stream, seq: checkpoint.seq });
      continue;
    }
    checkpoint.seq += facts.length;
    events += facts.length;
    checkpoint.parked ??= stream.refused ?? null;

    try {
      if (stream.episode && !checkpoint.parked) tabulate(checkpoint, stream.episode, facts);
    } catch (error) {
      checkpoint.parked = excerpt(messageOf(error), 300);
    }
  }

  for (const [table, rows] of tables) {
    await upsertRows(sql, { study: studyOf(context, sweep), sweep: sweep.name, table }, rows);
  }
  await saveApplied(sql, sweep.id, checkpoints, events);
  return gaps;
}

/** The refusal and the parking are under one lock, or a rebuild between them would be undone. */
function parkIfRefused(context: Context, sweep: SweepRow, stream: Stream): Promise<Gap[]> {
  return context.db.transaction(async (sql) => {
    await lockProjection(sql, sweep.id, 'shared');
    await sql.query('savepoint applying');
    try {
      return await applyTo(context, sql, sweep, [stream]);
    } catch (error) {
      if (!isRefusal(error)) throw error;

      await sql.query('rollback to savepoint applying');
      return applyTo(context, sql, sweep, [{ ...stream, refused: excerpt(messageOf(error), 300) }]);
    }
  });
}

/** Postgres does not say whose rows it refused, so the batch is halved until it has to. */
async function applyOrPark(context: Context, sweep: SweepRow, streams: Stream[]): Promise<Gap[]> {
  try {
    return await context.db.transaction((sql) => applyTo(context, sql, sweep, streams));
  } catch (error) {
    const [first, second] = streams;
    if (!first || !isRefusal(error)) throw error;
    if (!second) return parkIfRefused(context, sweep, first);

    return [
      ...(await applyOrPark(context, sweep, streams.slice(0, streams.length / 2))),
      ...(await applyOrPark(context, sweep, streams.slice(streams.length / 2))),
    ];
  }
}

/**
 * Takes events into the tables exactly once, however often and in whatever order they come.
 * An event that cannot be applied parks its episode, and holds up no other.
 */
export async function applyEvents(
  context: Context,
  sweep: SweepRow,
  deliveries: Delivery[],
): Promise<void> {
  const bySubject = group(deliveries, ({ subject }) => subject);
  const own = bySubject.get(SWEEP_SUBJECT);
  const streams: Stream[] = own ? [{ id: -sweep.id, episode: null, deliveries: own }] : [];

  for (const head of await episodesByName(context.db, sweep.id, [...bySubject.keys()])) {
    const { episode } = await settingOf(context, sweep, head);
    // What the log does not hold did not happen, as after restoring a backup that Kafka is ahead of.
    const logged = bySubject.get(head.episode)?.filter(({ seq }) => seq <= head.seq) ?? [];
    streams.push({ id: head.id, episode, deliveries: logged });
  }

  // What a gap lacks comes from the log.
  for (const { stream, seq } of await applyOrPark(context, sweep, streams)) {
    for await (const commits of streamPages(context.db, stream.id, seq))
      await applyOrPark(context, sweep, [{ ...stream, deliveries: commits }]);
  }
}
