import type { Cause } from '../events/cause.js';

/**
 * `passing` is waited out, `lasting` pauses the sweep, and `episode` fails the one episode.
 * None of them ever becomes an agent's action.
 */
export type FaultKind = 'passing' | 'lasting' | 'episode';

/** Ends a round for a cause that the study can name, where any other error fails the episode. */
export class StudyFault extends Error {
  override readonly name = 'StudyFault';

  constructor(
    readonly kind: FaultKind,
    readonly reason: Cause,
  ) {
    super(reason.cause);
  }
}

/** For a round that is played on made-up replies, on which a user's code may well fail. */
export function unlessEpisodeFails(error: unknown): undefined {
  if (!(error instanceof StudyFault && error.kind === 'episode')) throw error;
}
