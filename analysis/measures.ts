import { groups, mean } from 'd3-array';
import type { Measure } from '../core/study/analysis.js';
import { SHARE, spanning, type Range } from '../core/study/range.js';
import type { Study } from '../core/study/study.js';
import type { Health, Unit } from '../core/study/unit.js';
import type { Row } from '../core/values/table.js';
import { tied } from '../stats/ties.js';

export interface NamedMeasure extends Measure {
  name: string;
  label: string;
  /** It is the number of rounds that an episode lasted, which the last round cuts off. */
  isSurvival?: boolean;
  /** Why it can carry no claim at all. */
  obstacle?: string | undefined;
  /** Of the replies on which it rests, where those are more than the episode's own. */
  healthOf?(unit: Unit): Health;
}

export function named({ tables }: Study, measure: Measure): NamedMeasure {
  const { table, column, name = column, label = name } = measure;
  const isYesOrNo = tables[table]?.columns[column] === 'boolean';
  return { ...measure, name, label, range: measure.range ?? (isYesOrNo ? SHARE : undefined) };
}

/** One cell's measures. The first is its headline. */
export function measuresOf(study: Study, params: unknown): NamedMeasure[] {
  return study.measures(params).map((it) => named(study, it));
}

/** The measures that any of the cells has, each once. */
export function measuresIn(study: Study, cells: Iterable<{ params: unknown }>): NamedMeasure[] {
  const all = [...cells].flatMap(({ params }) => measuresOf(study, params));
  return groups(all, ({ name }) => name).flatMap(([, same]) =>
    same.slice(-1).map((it) => ({ ...it, range: spanning(same.map(({ range }) => range)) })),
  );
}

/** The mean of the rows that a measure selects, with true as 1. Null if none has a value. */
export function valueOf({ where = {}, column }: Measure, rows: Row[]): number | null {
  const tests = Object.entries(where);
  const values = rows
    .filter((row) => row[column] !== null && tests.every(([key, value]) => row[key] === value))
    .map((row) => Number(row[column]));
  return mean(values) ?? null;
}

/** An episode's value of a measure, which is null if it fails the test in `given`. */
export function valueIn(measure: Measure, rowsOf: (table: string) => Row[]): number | null {
  const { given, table } = measure;
  return !given || given.holds(rowsOf(given.table)) ? valueOf(measure, rowsOf(table)) : null;
}

/** A mean that misses an end only by rounding is within it, and a missing value is within nothing. */
export function isWithin([low, high]: Range, value: number | null = null): boolean {
  if (value === null) return false;
  return (value >= low || tied(value, low)) && (value <= high || tied(value, high));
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
