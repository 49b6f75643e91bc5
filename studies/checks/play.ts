import { inspect } from 'node:util';
import { sum } from 'd3-array';
import { episodeOf } from '../../core/episode/episode.js';
import { rehearse, scripted, type RehearsedEpisode } from '../../core/episode/rehearse.js';
import { fold, runRound, type Replier } from '../../core/episode/round.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { canonical } from '../../core/values/hash.js';
import { excerpt } from '../../core/values/text.js';
import { ownFacts, stored, type Trial } from './trial.js';

function firstDifference(expected: Fact[], found: Fact[]): string | undefined {
  const at = found.findIndex((fact, index) => canonical(fact) !== canonical(expected[index]));
  return at < 0
    ? undefined
    : `${excerpt(canonical(expected[at]))} became ${excerpt(canonical(found[at]))}`;
}

/** Unlike JSON, this sees into maps and sets. */
function snapshot(value: unknown): string {
  return inspect(value, {
    depth: null,
    maxArrayLength: null,
    maxStringLength: null,
    breakLength: Infinity,
    compact: true,
  });
}

export async function* repeatProblems({ study, rehearsal, played }: Trial): AsyncIterable<string> {
  for (const [index, { facts }] of (await rehearse(study, rehearsal)).entries()) {
    const difference = firstDifference(played[index]?.facts ?? [], facts);
    if (difference) {
      yield `the same replies gave other facts: ${difference}. Draw only from \`random\`, and read no clock`;
    }
  }
}

/** Answers a round's calls in the reverse of the order in which they were made. */
function lastAskedFirst({ rehearsal }: Trial): Replier {
  const waiting: (() => void)[] = [];

  return async (call) => {
    await new Promise<void>((resolve) => {
      waiting.push(resolve);
      setImmediate(() => waiting.pop()?.());
    });
    return scripted(rehearsal.script(call));
  };
}

/** Plays each round as a worker that has just started would: from the stored facts alone. */
async function replayed(trial: Trial, original: RehearsedEpisode): Promise<string | undefined> {
  const { study } = trial;
  const log: Fact[] = [];

  for (let round = 1; log.length < original.facts.length; round++) {
    const cell = stored(original.cell);
    const episode = episodeOf(cell, stored(original.episode.item), original.episode.seed);
    const state = fold(study, study.initial(episode), stored(log));
    const { facts } = await runRound({ study, cell, episode, round }, state, lastAskedFirst(trial));

    const difference = firstDifference(original.facts.slice(log.length), facts);
    if (difference) return `in round ${round}, ${difference}`;
    log.push(...facts);
  }
  return undefined;
}

export async function* replayProblems(trial: Trial): AsyncIterable<string> {
  for (const original of trial.played) {
    const difference = await replayed(trial, original);
    if (difference) {
      yield `${difference}. A round may depend only on the facts so far, and not on which reply comes first`;
    }
  }
}

export function* purityProblems({ study, played }: Trial): Iterable<string> {
  for (const { episode, facts } of played) {
    let state = study.initial(episode);

    for (const fact of ownFacts(stored(facts))) {
      const before = snapshot([state, fact]);
      const next = study.evolve(state, fact);
      if (snapshot([state, fact]) !== before) {
        yield `evolve changed its arguments on ${fact.type}; return a new state`;
      }
      state = next;
    }
  }
}

export function* planProblems({ study, played }: Trial): Iterable<string> {
  for (const { episode, facts } of played) {
    const uses = study.models(episode.params, episode.item);
    const asked = facts.filter(isModelReplied).filter(({ attempt }) => attempt === 1);

    for (const model of new Set(asked.map((reply) => reply.model))) {
      const made = asked.filter((reply) => reply.model === model).length;
      const planned = sum(uses, (use) => (use.model === model ? use.calls : 0));
      if (made > planned)
        yield `an episode made ${made} calls to ${model}, but models() allows ${planned}`;
    }
  }
}
