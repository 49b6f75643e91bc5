import type { Sql } from '../../adapters/postgres/database.js';
import { listSweeps, type SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Cell } from '../../core/cells/cell.js';
import {
  scoreQuestionSchema,
  splitStoredName,
  type ScoreQuestion,
} from '../../core/score/score.js';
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
  return (await listSweeps(sql)).flatMap((sweep) => {
    const { sweep: parent, score: name } = splitStoredName(sweep.name);
    const isOwn = parent === scored.name && name !== undefined && sweep.id > scored.id;
    return isOwn ? [{ name, sweep }] : [];
  });
}

export async function cellOfScore(context: Context, sweep: SweepRow): Promise<Cell<ScoreQuestion>> {
  const [cell] = (await context.definitionOf(sweep)).cells.values();
  if (!cell) throw new Error(`the score ${sweep.name} has no question`);

  return { id: cell.id, params: scoreQuestionSchema.parse(cell.params) };
}
