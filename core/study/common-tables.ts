import { ADDED_MEASURES } from '../sweep/added-measure.js';

/** The tables of the common analysis. */
export const COMMON_TABLES = [
  'summary',
  'main_effects',
  'trends',
  'contrasts',
  'interactions',
  'ratings',
  'win_rates',
  'health',
  'score_questions',
  'score_agreement',
  'turning_points',
  'detectable',
];

export const SHARED_TABLES = ['episodes', 'calls', 'scores', ADDED_MEASURES, ...COMMON_TABLES];

/** A name means the same table in every sweep, so no study may give one of these to its own. */
export function takenNames(tables: string[]): string[] {
  return tables
    .filter((name) => SHARED_TABLES.includes(name))
    .map((name) => `every study already has a table ${name}; give this one another name`);
}
