import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Verification } from '../../core/views/checks.js';
import type { Context } from '../context.js';
import { verifySweep } from '../results/verify.js';
import { verifyLooks } from '../stopping/look.js';
import { scoresOf } from './stored.js';

/** A sweep's episodes and looks, and then those of each of its scores, where a cursor is score_NAME_EPISODE. */
export async function verifyWithScores(
  context: Context,
  sweep: SweepRow,
  after: string | undefined,
  withCode = false,
): Promise<Verification> {
  const [, name, last] = /^score_(.+)_([^_]*)$/.exec(after ?? '') ?? [];
  const scores = (await scoresOf(context.db, sweep)).filter((it) => it.name >= (name ?? ''));
  const startOf = (at: number): string | null => (scores[at] ? `score_${scores[at].name}_` : null);

  if (name === undefined) {
    const page = await verifySweep(context, sweep, after, withCode);
    const looks = page.next === null ? await verifyLooks(context, sweep) : [];
    return { ...page, problems: [...page.problems, ...looks], next: page.next ?? startOf(0) };
  }

  const [score] = scores;
  if (score?.name !== name) return { episodes: 0, problems: [], next: startOf(0) };

  const { episodes, problems, reread, next } = await verifySweep(
    context,
    score.sweep,
    last || undefined,
  );
  const named = <T extends { episode: string }>(entry: T): T => ({
    ...entry,
    episode: `${score.sweep.name} ${entry.episode}`,
  });
  return {
    episodes: 0,
    scored: episodes,
    problems: problems.map(named),
    reread: reread?.map(named),
    next: next === null ? startOf(1) : `score_${name}_${next}`,
  };
}
