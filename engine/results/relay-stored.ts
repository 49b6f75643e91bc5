import { findReplies } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { openRound, type Replier } from '../../core/episode/round-context.js';
import { InputError, NotFoundError } from '../../core/input/errors.js';
import { sameStudy, settingOf, type Context } from '../context.js';
import { episodeNamed } from './episodes.js';

/** Answers an episode's code, which runs in its user's debugger, from the stored replies alone. */
export async function relayStored(
  context: Context,
  sweep: SweepRow,
  name: string,
  { round, requests }: { round: number; requests: unknown[] },
): Promise<unknown> {
  const { code } = sameStudy(context, sweep);
  if (!code) throw new InputError(`sweep "${sweep.name}" is not written in Python`);

  const replier: Replier = async ({ hash, forced, speaker }) => {
    const reply = forced ?? (await findReplies(context.db, [sweep.id], [hash]))[0]?.reply;
    if (reply) return reply;

    throw new NotFoundError(
      `no reply is stored to what round ${round} asks as ${speaker}, so the sweep never got here, or the code asks something else now`,
    );
  };
  const { episode } = await settingOf(context, sweep, await episodeNamed(context, sweep, name));
  return code.relay(openRound({ episode, round }, replier, []), requests);
}
