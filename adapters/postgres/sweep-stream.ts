import { causeSchema } from '../../core/events/cause.js';
import { SWEEP_SUBJECT } from '../../core/events/event.js';
import { branchesOf } from '../../core/fork/branches.js';
import { definitionFrom, designOf, type Definition } from '../../core/sweep/definition.js';
import { episodesOf } from '../../core/sweep/design.js';
import { sweepFacts, type SweepFact } from '../../core/sweep/facts.js';
import { chunked, chunkedBy } from '../../core/values/chunked.js';
import { jsonBytes } from '../../core/values/json-size.js';
import { streamAfter } from './commits.js';
import type { Sql } from './database.js';
import { addEpisodes } from './episodes.js';
import { PAGE_BYTES } from './read-page.js';

export async function readDefinition(sql: Sql, sweep: number): Promise<Definition> {
  const commits = await streamAfter(sql, -sweep);
  return definitionFrom(
    commits.flatMap(({ facts }) => facts.map((fact) => sweepFacts.parse(fact))),
  );
}

/** Appends to a sweep's own stream, and keeps the heads in step. Call it in a transaction. */
export async function appendToSweep(
  sql: Sql,
  sweep: number,
  facts: SweepFact[],
  time: string | null = null,
): Promise<void> {
  // A commit ends with its hundredth fact, or with the one that fills a page.
  const shareOf = (fact: SweepFact): number => Math.max(1, (100 * jsonBytes(fact)) / PAGE_BYTES);

  for (const chunk of chunkedBy(facts, 100, shareOf)) {
    await sql.query(
      `with head as (
         update murmur.sweeps set position = position + $2, seq = seq + $2 where id = $1
         returning position, seq)
       insert into murmur.commits (sweep, position, stream, subject, seq, time, facts)
       select $1, position, -$1, $3, seq, coalesce($4::timestamptz, now()), $5 from head`,
      [sweep, chunk.length, SWEEP_SUBJECT, time, JSON.stringify(chunk)],
    );
    for (const fact of chunk) await moveHeads(sql, sweep, fact);
  }
}

async function moveHeads(sql: Sql, sweep: number, fact: SweepFact): Promise<unknown> {
  const set = (assignments: string, ...values: unknown[]): Promise<unknown> =>
    sql.query(`update murmur.sweeps set ${assignments} where id = $1`, [
      sweep,
      ...values.map((value) => JSON.stringify(value)),
    ]);

  switch (fact.type) {
    case 'sweep.defined':
      return set(
        'reuse = $2::text::jsonb, primary_test = $3::text::jsonb, stops = $4::text::boolean',
        fact.reuse,
        fact.primary ?? fact.primary_mean ?? null,
        Boolean(fact.stop),
      );
    case 'sweep.forked':
      return set(`kind = 'fork', parent = $2::text::jsonb #>> '{}'`, fact.parent);
    case 'sweep.limited':
      return set('limits = $2::text::jsonb', fact.limits);
    case 'sweep.warned':
      return set('warnings = warnings || $2::text::jsonb', [fact.warning]);
    case 'sweep.paused':
      return set('paused = $2::text::jsonb', { ...fact, type: undefined });

    case 'sweep.extended': {
      const definition = await readDefinition(sql, sweep);
      const { cells, fork } = definition;
      const episodes = fork ? branchesOf(cells.values(), fork) : episodesOf(designOf(definition));
      for (const chunk of chunked(episodes, 5000)) await addEpisodes(sql, sweep, chunk);
      return set('total = $2::text::integer', fact.episodes);
    }
    case 'sweep.resumed':
      return sql.query(
        `with retried as (
           update murmur.episodes set status = 'pending', failure = null
           where sweep = $1 and status = 'failed')
         update murmur.sweeps set paused = null, failed = 0 where id = $1`,
        [sweep],
      );
    case 'episode.failed':
      return sql.query(
        `with ended as (
           update murmur.episodes set status = 'failed', failure = $3::text::jsonb
           where sweep = $1 and episode = $2)
         update murmur.sweeps set failed = failed + 1 where id = $1`,
        [sweep, fact.episode, JSON.stringify(causeSchema.parse(fact))],
      );
    case 'episode.abandoned':
      return sql.query(
        `with ended as (
           update murmur.episodes set status = 'abandoned' where sweep = $1 and episode = $2
           returning failure)
         update murmur.sweeps
         set abandoned = abandoned + 1, failed = failed - (select count(failure) from ended)
         where id = $1`,
        [sweep, fact.episode],
      );
    default:
      return undefined;
  }
}
