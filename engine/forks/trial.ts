// Plays one round of a parent or of a branch before anything is stored, with no call to any model.
import { setImmediate } from 'node:timers/promises';
import { madeUpReply } from '../../core/calls/kinds.js';
import type { Model } from '../../core/calls/model.js';
import { scripted } from '../../core/episode/rehearse.js';
import type { StoredCalls } from '../../core/episode/replay.js';
import { speakerOf, type Replier } from '../../core/episode/round-context.js';
import { fold, runRound } from '../../core/episode/round.js';
import type { ModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { upcastFacts } from '../../core/events/upcast.js';
import { agentText, ALL, type SeatOrName } from '../../core/fork/agents.js';
import { isForced } from '../../core/fork/forced.js';
import type { Treatment } from '../../core/fork/treatment.js';
import { InputError, messageOf } from '../../core/input/errors.js';
import type { Question } from '../../core/study/question.js';
import type { Study } from '../../core/study/study.js';
import type { EpisodeSetting } from '../context.js';

export interface Trial {
  study: Study;
  round: number;
  /** The parent's rounds before that one. */
  past: Fact[];
  /** The parent's calls in it. */
  calls: StoredCalls;
}

function storedOrMadeUp({ calls }: Trial): Replier {
  return async (call) => call.forced ?? calls.get(call.hash)?.reply ?? scripted(madeUpReply(call));
}

async function play(
  trial: Trial,
  setting: EpisodeSetting,
  replier = storedOrMadeUp(trial),
): Promise<{ read: ModelReplied[]; fault: string | undefined }> {
  const { study, round, past } = trial;
  const state = fold(study, study.initial(setting.episode), upcastFacts(study, past));
  const read: ModelReplied[] = [];

  const playing = runRound({ study, ...setting, round, isTrial: true }, state, replier, read);
  return { read, fault: await playing.then(() => undefined, messageOf) };
}

/**
 * Throws unless the forced reply is read. It is held back until the round can get no further without
 * it, so the speakers that were asked by then, which this returns, cannot depend on it.
 */
export async function tryReply(
  trial: Trial,
  treated: EpisodeSetting,
  { agent, purpose }: NonNullable<Treatment['reply']>,
): Promise<string[]> {
  const forced = speakerOf(purpose, agent);
  const preceding = new Set([forced]);
  let isHeld = true;

  const { read, fault } = await play(trial, treated, async (call) => {
    if (isHeld && (call.forced || trial.calls.has(call.hash))) preceding.add(call.speaker);

    if (isHeld && call.speaker === forced) {
      let known = 0;
      while (known < preceding.size) {
        known = preceding.size;
        await setImmediate();
      }
      isHeld = false;
    }
    return storedOrMadeUp(trial)(call);
  });

  const isForcedOne = (it: ModelReplied): boolean =>
    isForced(it.call) && it.agent === agent && it.purpose === purpose;
  if (read.some((it) => isForcedOne(it) && it.valid)) return [...preceding].sort();
  throw new InputError(fault ?? `round ${trial.round} no longer asks agent ${agent}; verify it`);
}

/** Throws if any other treatment cannot work, and returns what its user should be warned of. */
export async function tryChange(
  trial: Trial,
  arms: { control: EpisodeSetting; treated: EpisodeSetting },
  forget: SeatOrName[] | undefined,
): Promise<string[]> {
  const treated = await play(trial, arms.treated);
  if (treated.fault === undefined && !forget) return [];

  // If the control fails too, the made-up replies are to blame.
  const control = await play(trial, arms.control);
  if (control.fault !== undefined) return [];
  if (treated.fault !== undefined)
    throw new InputError(`${forget ? '--forget' : '--set'}: ${treated.fault}`);

  const agents = trial.study.agentsIn?.(trial.past) ?? [];
  const unchanged = new Set(control.read.map(({ call }) => call));
  const isUnmoved = (who: SeatOrName): boolean => {
    const own = treated.read.filter(
      ({ agent }) => agent !== null && [ALL, agent, agents[agent]?.name].includes(who),
    );
    return own.length > 0 && own.every(({ call }) => unchanged.has(call));
  };

  return (forget ?? []).filter(isUnmoved).map((who) => {
    const subject = who === ALL ? 'every agent' : agentText(who);
    return `In round ${trial.round}, ${subject} is sent the same with and without --forget. It empties an agent's conversation and messages, and leaves what a prompt takes from variables.`;
  });
}

/** The model, with all its settings, that the parent asked this agent with in the trial's round. */
export async function presentModel(
  trial: Trial,
  parent: EpisodeSetting,
  agent: number,
): Promise<Model> {
  let model: Model | undefined;

  function noted<T>(question: Question<T>): Question<T> {
    if (question.agent === agent) model ??= question.model;
    return question;
  }
  const round: Study['round'] = (state, context) =>
    trial.study.round(state, {
      ...context,
      ask: (question) => context.ask(noted(question)),
      attempt: (question, number) => context.attempt(noted(question), number),
    });

  const { fault } = await play({ ...trial, study: { ...trial.study, round } }, parent);
  if (model) return model;
  throw new InputError(fault ?? `round ${trial.round} no longer asks agent ${agent}; verify it`);
}
