import { mean } from 'd3-array';
import type { Measure } from '../core/study/analysis.js';
import type { Study } from '../core/study/study.js';
import type { Row } from '../core/values/table.js';

export type NamedMeasure = Measure & { name: string; label: string };

export function named(measure: Measure): NamedMeasure {
  const name = measure.name ?? measure.column;
  return { ...measure, name, label: measure.label ?? name };
}

/** One cell's measures. The first is its headline. */
export function measuresOf(study: Study, params: unknown): NamedMeasure[] {
  return study.measures(params).map(named);
}

/** The measures that any of the cells has, each once. */
export function measuresIn(study: Study, cells: Iterable<{ params: unknown }>): NamedMeasure[] {
  const all = [...cells].flatMap(({ params }) => measuresOf(study, params));
  return [...new Map(all.map((measure) => [measure.name, measure])).values()];
}

/** The mean of the rows that a measure selects, with true as 1. Null if none has a value. */
export function valueOf({ where = {}, column }: Measure, rows: Row[]): number | null {
  const tests = Object.entries(where);
  const values = rows
    .filter((row) => row[column] !== null && tests.every(([key, value]) => row[key] === value))
    .map((row) => Number(row[column]));
  return mean(values) ?? null;
}

/** What is wrong with the cells' measures and records, which only their parameters can tell. */
export function* measureFlaws(study: Study, cells: { params: unknown }[]): Generator<string> {
  for (const { params } of cells) {
    const measures = measuresOf(study, params);

    for (const { table, column } of [...measures, ...(study.records?.(params) ?? [])]) {
      if ((study.tables[table]?.columns[column] ?? 'text') === 'text')
        yield `the measure ${table}.${column} is no number or boolean column`;
    }
    const names = measures.map(({ name }) => name);
    const twin = names.find((name, at) => names.indexOf(name) < at);
    if (twin) yield `two measures are named "${twin}"; give one a name of its own`;
  }
}
