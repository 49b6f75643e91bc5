import { ADDED_MEASURES } from '../sweep/added-measure.js';

/** Tables of the common analysis whose names no study may use. */
const RESERVED = [
  'summary',
  'contrasts',
  'interactions',
  'health',
  'score_questions',
  'score_agreement',
  'turning_points',
  'detectable',
];

/** These give way to a study's own table of the same name, as `common_ratings` does. */
const YIELDING = ['main_effects', 'trends', 'ratings', 'win_rates'];

export const SHARED_TABLES = ['episodes', 'calls', 'scores', ADDED_MEASURES, ...RESERVED];

/** What a common table is called beside a study's own. */
export function commonName(name: string, own: string[]): string {
  return YIELDING.includes(name) && own.includes(name) ? `common_${name}` : name;
}

export function commonTables(own: string[]): string[] {
  return [...RESERVED, ...YIELDING].map((name) => commonName(name, own));
}

/** A reserved name means the same table in every sweep. */
export function takenNames(tables: string[]): string[] {
  return tables
    .filter((name) => SHARED_TABLES.includes(name))
    .map((name) => `every study already has a table ${name}; give this one another name`);
}
