import type { Sql } from '../../adapters/postgres/database.js';
import { childrenOf, type SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Cell } from '../../core/cells/cell.js';
import { episodeOf } from '../../core/episode/episode.js';
import { scoreQuestionSchema, scoreSweepName, type ScoreQuestion } from '../../core/score/score.js';
import type { Context } from '../context.js';

/** A score is one cell and one seed, with an item for each episode that it reads. */
export const SCORE_SEED = 1;

export interface StoredScore {
  name: string;
  /** The sweep that plays it. */
  sweep: SweepRow;
}

/** A sweep's scores, by name. One that is older than the sweep read another of that name. */
export async function scoresOf(sql: Sql, scored: SweepRow): Promise<StoredScore[]> {
  const prefix = scoreSweepName(scored.name, '');
  return (await childrenOf(sql, scored.name))
    .filter(({ kind, id }) => kind === 'score' && id > scored.id)
    .map((sweep) => ({ name: sweep.name.slice(prefix.length), sweep }));
}

export async function cellOfScore(context: Context, sweep: SweepRow): Promise<Cell<ScoreQuestion>> {
  const [cell] = (await context.definitionOf(sweep)).cells.values();
  if (!cell) throw new Error(`the score ${sweep.name} has no question`);

  return { id: cell.id, params: scoreQuestionSchema.parse(cell.params) };
}

/** The episodes of a score in which its judge reads these of its sweep. */
export async function judgedAs(
  context: Context,
  score: SweepRow,
  scored: string[],
): Promise<string[]> {
  const cell = await cellOfScore(context, score);
  return scored.map((id) => episodeOf(cell, { id }, SCORE_SEED).id);
}
