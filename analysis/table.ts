import { sort } from 'd3-array';
import type { Draft, VerdictOf } from '../core/study/claim.js';
import type { ColumnType, Row, Value } from '../core/values/table.js';
import type { AnalysisTable } from '../core/views/analysis.js';
import { statedInBrief, type Brevity, type Claimed } from './verdicts.js';

/** A row of a table. With a claim it is judged, and with a wording too it gets a sentence. */
export interface Result extends Claimed {
  labels: Row;
}

type Read<T> = (result: T, verdictOf: VerdictOf) => Value | undefined;

/**
 * The columns in their order, and how to read each from a result. A column holds numbers unless it
 * names another type, and a type alone stands for the result's label of that name.
 */
export type Fields<T> = Record<string, Read<T> | [ColumnType, Read<T>] | ColumnType>;

export interface Layout<T> extends Pick<AnalysisTable, 'name' | 'title' | 'caption' | 'headers'> {
  fields: Fields<T>;
  warnings?: string[];
  /** The columns and the rows that LaTeX keeps. An estimate's name stands for its interval too. */
  main?: string[];
  isMain?: (result: T) => boolean;
  /** Orders the rows, and not the findings. */
  sortBy?: (result: T) => Value;
  /** Without it, every result that has a wording gets its sentence. */
  brevity?: Omit<Brevity, 'table'>;
}

function columnOf<T extends Result>(name: string, field: Fields<T>[string]): [ColumnType, Read<T>] {
  if (typeof field === 'string') return [field, ({ labels }) => labels[name]];
  return typeof field === 'function' ? ['number', field] : field;
}

/** A table with a row for each result, the claims of those results, and the findings on them. */
export function tableSection<T extends Result>(
  results: readonly T[],
  layout: Layout<NoInfer<T>>,
): Draft {
  const { name, title, caption, fields, warnings = [], isMain, sortBy } = layout;
  const { brevity = { about: title, most: Infinity } } = layout;
  const sorted = sortBy ? sort(results, sortBy) : results;
  const columns = Object.entries(fields).map(([key, it]) => [key, ...columnOf(key, it)] as const);
  const estimates = Object.keys(fields).filter((key) => typeof fields[`${key}_low`] === 'function');

  const tableUnder = (verdictOf: VerdictOf): AnalysisTable => ({
    name,
    title,
    caption,
    warnings,
    columns: Object.fromEntries(columns.map(([key, type]) => [key, type])),
    rows: sorted.map((it) =>
      Object.fromEntries(columns.map(([key, , read]) => [key, read(it, verdictOf) ?? null])),
    ),
    headers: {
      ...Object.fromEntries(estimates.map((key) => [`${key}_interval`, '95% CI'])),
      ...layout.headers,
    },
    main: layout.main?.flatMap((it) =>
      estimates.includes(it) ? [it, `${it}_low`, `${it}_high`] : it,
    ),
    mainRows: isMain && sorted.flatMap((it, at) => (isMain(it) ? at : [])),
  });

  return {
    claims: results.flatMap(({ claim }) => claim ?? []),
    write: (verdictOf) => ({
      findings: statedInBrief(results, verdictOf, { ...brevity, table: name }),
      tables: [tableUnder(verdictOf)],
    }),
  };
}
