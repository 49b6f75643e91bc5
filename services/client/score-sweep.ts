import type { WrittenScore } from '../../core/score/score.js';
import type { Status } from '../../core/views/status.js';
import type { Murmur } from './connect.js';
import { expectModels, watchSweep, type Watching } from './run-sweep.js';

export async function startScore(
  murmur: Murmur,
  sweep: string,
  score: WrittenScore,
): Promise<Status> {
  const { judge } = score;
  await expectModels(murmur, [{ model: typeof judge === 'string' ? judge : judge.name }]);
  return murmur.score(sweep, score);
}

/** Starts or resumes a score, as `murmur score` does, and resolves with how it ended. */
export async function scoreSweep(
  murmur: Murmur,
  sweep: string,
  score: WrittenScore,
  watching: Watching = {},
): Promise<Status> {
  return watchSweep(murmur, await startScore(murmur, sweep, score), watching);
}
