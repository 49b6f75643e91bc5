import { max, range } from 'd3-array';
import { appendToEpisodes } from '../../adapters/postgres/commits.js';
import { episodesByName } from '../../adapters/postgres/episodes.js';
import { savePassages } from '../../adapters/postgres/passages.js';
import { PAGE_BYTES } from '../../adapters/postgres/read-page.js';
import { insertReplies, type StoredReply } from '../../adapters/postgres/replies.js';
import { createQuoter, type Quoter } from '../../core/calls/passages.js';
import { deltaOf, type Prompt } from '../../core/calls/prompt-delta.js';
import { speakerOf, threadOf } from '../../core/episode/round-context.js';
import { started } from '../../core/episode/round.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { branchEpisode, cellsByParent } from '../../core/fork/branches.js';
import { inheritedRounds, treatmentOf } from '../../core/fork/treatment.js';
import { InputError } from '../../core/input/errors.js';
import { chunked } from '../../core/values/chunked.js';
import type { Context } from '../context.js';
import { logOf, type callsIn } from './parent-log.js';
import type { ResolvedFork } from './resolve.js';

const gone = (): InputError =>
  new InputError('the sweep was removed or damaged while it was forked; nothing was stored');

/** The replies of these rounds, with prompts that build only on each other and on each speaker's `latest`. */
function repliesOf(
  rounds: Fact[][],
  calls: Awaited<ReturnType<typeof callsIn>>,
  latest: Map<string, Prompt>,
  quoter: Quoter,
): StoredReply[] {
  const replies = new Map<string, StoredReply>();

  for (const { call: hash, purpose, agent } of rounds.flat().filter(isModelReplied)) {
    const stored = calls.get(hash);
    if (!stored) throw gone();

    const { body, corpus, spans, ...reply } = stored;
    const speaker = threadOf(speakerOf(purpose, agent));
    if (!replies.has(hash)) {
      const delta = quoter.quote(deltaOf(body, latest.get(speaker)));
      replies.set(hash, { ...reply, ...delta, reused: true });
    }
    latest.set(speaker, { hash, body });
  }
  return [...replies.values()];
}

/**
 * Gives every branch its parent's rounds as they were committed, and the fork their replies. So the
 * past is never played again, and the fork needs its parent no more.
 */
export async function inherit(context: Context, sweep: number, fork: ResolvedFork): Promise<void> {
  const { db } = context;
  const cellsOf = cellsByParent(fork.cells);
  const items = new Map(fork.items.map((item) => [item.id, item]));

  for (const { parent, head } of fork.parents) {
    const item = items.get(parent.item ?? '') ?? null;
    const branches = cellsOf(parent).flatMap((cell) => {
      const treatment = treatmentOf(cell);
      const inherited = treatment ? inheritedRounds(treatment) : 0;
      return range(1, fork.branches + 1).map((number) => ({
        cell,
        inherited,
        episode: branchEpisode(cell, item, { parent, number }),
      }));
    });

    const names = branches.map(({ episode }) => episode.id);
    const streams = new Map(
      (await episodesByName(db, sweep, names)).map(({ episode, id }) => [episode, id]),
    );
    const needed = max(branches, ({ inherited }) => inherited) ?? 0;
    const preceding = new Set(parent.preceding?.at(-1));
    const isTaken = (fact: Fact): boolean =>
      isModelReplied(fact) &&
      (fact.round <= needed || preceding.has(speakerOf(fact.purpose, fact.agent)));
    // A forced reply's round is played again, and finds the replies that came before it.
    const read = preceding.size > 0 ? needed + 1 : needed;
    const latest = new Map<string, Prompt>();
    const quoter = createQuoter();
    let [round, after] = [0, 0];

    for await (const { rounds, calls } of logOf(context, head, read)) {
      const taken = rounds.map((facts) => facts.filter(isTaken));
      const replies = repliesOf(taken, calls, latest, quoter);
      await savePassages(db, sweep, [quoter]);
      await insertReplies(db, sweep, replies);

      for (const facts of rounds) {
        const heirs = branches.filter(({ inherited }) => inherited > round);
        round++;

        for (const batch of chunked(heirs, PAGE_BYTES / JSON.stringify(facts).length)) {
          const appends = batch.map((branch) => ({
            stream: streams.get(branch.episode.id) ?? 0,
            after,
            facts: facts.map((fact) => (fact.type === 'episode.started' ? started(branch) : fact)),
            round,
            done: false,
          }));
          if ((await appendToEpisodes(db, sweep, appends)).includes(false)) throw gone();
        }
        after += facts.length;
      }
    }
    if (round < read) throw gone();
  }
}
