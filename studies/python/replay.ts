// Where no host has an episode in memory, its code runs from the start against the stored replies.
import { group } from 'd3-array';
import { isSaid } from '../../core/calls/kinds.js';
import { openRound, speakerOf, type Replier } from '../../core/episode/round-context.js';
import { messageOf } from '../../core/input/errors.js';
import type { Hosts } from '../../core/python/hosts.js';
import { StudyFault } from '../../core/study/fault.js';
import { canonical } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import { excerpt } from '../../core/values/text.js';
import type { Answering } from './answer.js';
import type { PythonFact } from './facts.js';
import type { PythonEpisode, PythonRound } from './params.js';
import { CodeFault, Missing, playSteps } from './play.js';
import { pastRounds, type PastRound, type State } from './state.js';

export const USUAL_CAUSES =
  'The usual causes are a clock, a UUID, a generator without a seed, a variable of the environment, and another version of a library. ' +
  'Use ep.now and ep.random, keep state inside the function, and mark what reads the outside world @murmur.recorded.';

/** Shows two values from where they part. */
export function contrastOf(was: unknown, now: unknown): string {
  const [a, b] = [canonical(was), canonical(now)];
  const parting = a.split('').findIndex((unit, at) => unit !== b[at]);
  const shown = (text: string): string => `…${excerpt(text.slice(Math.max(0, parting - 50)), 140)}`;
  return `${shown(a)} became ${shown(b)}`;
}

/** The first thing that the code did otherwise. `now` may stop short. */
export function firstDifference(was: PythonFact[], now: PythonFact[]): string | undefined {
  // These differ whenever anything else does, and tell a person nothing.
  const told = (fact?: PythonFact): string =>
    canonical(fact && { ...fact, call: undefined, trail: undefined });
  const at = now.findIndex((fact, index) => told(fact) !== told(was[index]));
  const fact = now[at];
  if (!fact) return undefined;

  const whose = 'name' in fact ? ` of ${fact.name}` : '';
  return `in round ${fact.round}, at ${fact.type}${whose}, ${contrastOf(JSON.parse(told(was[at])), JSON.parse(told(fact)))}`;
}

class Unasked extends Error {}

async function replayRound(
  hosts: Hosts,
  episode: PythonEpisode,
  { round, replies, facts: stored }: PastRound,
  trail: string | undefined,
): Promise<string> {
  const bySpeaker = group(replies, ({ purpose, agent }) => speakerOf(purpose, agent));
  const unused = new Map([...bySpeaker].map(([speaker, own]) => [speaker, [...own]]));
  const changed: string[] = [];

  // A request that has changed still gets the old reply, since the facts that follow show the change best.
  const replier: Replier = async ({ speaker, hash }) => {
    const fact = unused.get(speaker)?.shift();
    if (!fact) throw new Unasked(`round ${round} asks ${speaker}, which it did not before`);

    if (fact.call !== hash && isSaid(fact))
      changed.push(
        `the request for ${speaker} in round ${round} has other tools, types or settings`,
      );
    // A trace that was cut before it closed is the whole reply, and no server kept it apart.
    const thinking = fact.thinking === fact.reply.trim() ? undefined : fact.thinking;
    return { ...fact, text: fact.reply, thinking };
  };
  const readAs: Answering['readAs'] = ({ purpose, agent, attempt }) =>
    bySpeaker.get(speakerOf(purpose, agent))?.[attempt - 1]?.read;

  const facts: PythonFact[] = [];
  const context = openRound({ episode, round }, replier, []);
  const outcome = await playSteps(hosts, { context, trail, readAs, facts }).catch(
    (error: unknown) => {
      if (error instanceof Unasked || error instanceof CodeFault) return error;
      throw error;
    },
  );

  const difference = firstDifference(stored, facts) ?? changed[0];
  if (!difference && !(outcome instanceof Error)) return outcome.trail;
  if (!difference && outcome instanceof CodeFault) throw outcome;

  throw new StudyFault('episode', {
    code: 'not_repeatable',
    cause: `played again on the same replies, the code does something else: ${difference ?? messageOf(outcome)}`,
    cure: `${USUAL_CAUSES} Then run it under a new name with "reuse" of this sweep.`,
  });
}

export async function playRound(
  hosts: Hosts,
  state: State,
  context: PythonRound,
): Promise<PythonFact[]> {
  let hasBegun = false;
  const watched: Hosts = {
    async send(message) {
      const outcome = await hosts.send(message);
      hasBegun ||= !isRecord(outcome) || outcome.state !== 'missing';
      return outcome;
    },
  };

  try {
    return (await playSteps(watched, { context, trail: state.trail })).facts;
  } catch (error) {
    // A round that has begun to ask is played again as a whole, by the engine.
    if (!(error instanceof Missing) || hasBegun) throw error;
  }

  let trail: string | undefined;
  for (const past of pastRounds(state))
    trail = await replayRound(hosts, context.episode, past, trail);
  return (await playSteps(hosts, { context, trail })).facts;
}
