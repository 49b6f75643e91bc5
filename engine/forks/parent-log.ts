import { streamAfter, streamPages } from '../../adapters/postgres/commits.js';
import type { EpisodeRow } from '../../adapters/postgres/episodes.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import type { Context } from '../context.js';

/** An episode's facts by round, without the labels and scores that follow its last. */
export async function roundsOf({ db }: Context, head: EpisodeRow): Promise<Fact[][]> {
  return (await streamAfter(db, head.id)).slice(0, head.round).map(({ facts }) => facts);
}

export function callsIn(
  { db }: Context,
  head: EpisodeRow,
  rounds: Fact[][],
): ReturnType<typeof readCalls> {
  const hashes = rounds.flatMap((facts) => facts.filter(isModelReplied).map(({ call }) => call));
  return readCalls(db, head.sweep, hashes);
}

/** An episode's first rounds with their calls, a page of the log at a time. */
export async function* logOf(
  context: Context,
  head: EpisodeRow,
  count: number,
): AsyncGenerator<{ rounds: Fact[][]; calls: Awaited<ReturnType<typeof readCalls>> }> {
  let left = count;

  for await (const commits of streamPages(context.db, head.id)) {
    const rounds = commits.slice(0, left).map(({ facts }) => facts);
    yield { rounds, calls: await callsIn(context, head, rounds) };

    left -= rounds.length;
    if (left === 0) return;
  }
}
