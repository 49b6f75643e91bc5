import { madeUpReply } from '../../core/calls/kinds.js';
import { scripted } from '../../core/episode/rehearse.js';
import type { StoredCalls } from '../../core/episode/replay.js';
import type { Replier } from '../../core/episode/round-context.js';
import { fold, runRound } from '../../core/episode/round.js';
import type { ModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { upcastFacts } from '../../core/events/upcast.js';
import { isForced } from '../../core/fork/forced.js';
import type { Treatment } from '../../core/fork/treatment.js';
import { InputError, messageOf } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import type { EpisodeSetting } from '../context.js';

/**
 * Plays the round of the fork in the treated arm, with made-up replies where none is stored, and
 * throws if the treatment cannot work. Returns how many new requests that round makes.
 */
export async function tryTreatment(
  study: Study,
  arms: { control: EpisodeSetting; treated: EpisodeSetting },
  { round, reply }: Treatment,
  parent: { rounds: Fact[][]; calls: StoredCalls },
): Promise<number> {
  const past = upcastFacts(study, parent.rounds.slice(0, round - 1).flat());
  const replier: Replier = async (call) =>
    call.forced ?? parent.calls.get(call.hash)?.reply ?? scripted(madeUpReply(call));

  const faultOf = (arm: EpisodeSetting, read: ModelReplied[] = []): Promise<string | undefined> => {
    const state = fold(study, study.initial(arm.episode), past);
    return runRound({ study, ...arm, round, isTrial: true }, state, replier, read).then(
      () => undefined,
      messageOf,
    );
  };
  const read: ModelReplied[] = [];
  const fault = await faultOf(arms.treated, read);

  if (reply) {
    const { agent, purpose } = reply;
    const wasRead = read.some(
      (it) => isForced(it.call) && it.valid && it.agent === agent && it.purpose === purpose,
    );
    if (!wasRead) {
      throw new InputError(fault ?? `round ${round} no longer asks agent ${agent}; verify it`);
    }
  } else if (fault !== undefined && (await faultOf(arms.control)) === undefined) {
    // Had the control failed too, the made-up replies would be to blame.
    throw new InputError(`--set: ${fault}`);
  }
  return read.filter(
    ({ call, attempt }) => attempt === 1 && !isForced(call) && !parent.calls.has(call),
  ).length;
}
