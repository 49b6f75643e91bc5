import { z } from 'zod';
import { measureFlaws, measuresIn } from '../../analysis/measures.js';
import { project } from '../../core/events/projection.js';
import { canonical } from '../../core/values/hash.js';
import { ownFacts, stored, type Trial } from './trial.js';

function survives(schema: z.ZodType, value: unknown): boolean {
  const parsed = schema.safeParse(stored(value));
  return parsed.success && canonical(parsed.data) === canonical(value);
}

export function* paramProblems({ study, played }: Trial): Iterable<string> {
  for (const { params } of played.map(({ cell }) => cell)) {
    const changed = (changes: object): object => Object.assign({}, params, changes);

    if (!survives(study.params, params))
      yield 'they must accept their own output, as JSON, unchanged';
    if (study.params.safeParse(changed({ misspelt_parameter: 1 })).success) {
      yield 'an unknown parameter is accepted; use z.strictObject';
    }
    if (!study.params.safeParse(changed(study.control?.(params) ?? {})).success) {
      yield 'control() gives parameters that the study refuses';
    }
  }
}

export function* factProblems({ study, played }: Trial): Iterable<string> {
  // Throws on what JSON Schema cannot say, such as a date or a transform.
  z.toJSONSchema(study.facts);

  for (const fact of played.flatMap(({ facts }) => ownFacts(facts))) {
    if (!/^[a-z_]+\.[a-z_]+$/.test(fact.type)) yield `name "${fact.type}" as noun.verbed`;
    if (!survives(study.facts, fact)) yield `${fact.type} does not survive JSON`;
  }
}

export function* tableProblems({ study, played }: Trial): Iterable<string> {
  const { tables, filters = {} } = study;
  const cells = played.map(({ cell }) => cell);
  const records = cells.flatMap(({ params }) => study.records?.(params) ?? []);
  const measures = [...measuresIn(study, cells), ...records];

  yield* measureFlaws(study, cells);
  for (const { table } of records.filter((it) => !tables[it.table]?.columns.round)) {
    yield `a record reads ${table}, which has no column round`;
  }

  for (const { table, where = {} } of [...measures, ...Object.values(filters)]) {
    const columns = tables[table]?.columns;
    if (!columns) yield `a filter reads "${table}", which is not a table`;
    const unknown = Object.keys(where).find((column) => !columns?.[column]);
    if (unknown) yield `a measure or a filter reads ${table}.${unknown}, which is not a column`;
  }

  // Throws on a value that does not fit its column.
  for (const { episode, facts } of played) project(study, episode, stored(facts));
}
