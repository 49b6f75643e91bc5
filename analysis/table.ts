import { sort } from 'd3-array';
import type { Claim, Draft, VerdictOf } from '../core/study/claim.js';
import { P_VALUE } from '../core/values/p-value.js';
import type { ColumnType, Row, Value } from '../core/values/table.js';
import type { AnalysisTable, Contrast } from '../core/views/analysis.js';
import type { Field, Fields, Read, Result } from './fields.js';
import {
  statedInBrief,
  VERDICT_COLUMNS,
  verdictRow,
  type Brevity,
  type Wording,
} from './verdicts.js';

const UNTESTED =
  'its p is not corrected for the report’s other tests; to settle it, test it in a sweep of its own';

export interface Layout<T> extends Pick<AnalysisTable, 'name' | 'title' | 'caption' | 'headers'> {
  /** The columns, in their order. */
  fields: Fields<T>;
  warnings?: string[];
  /** The columns and the rows that LaTeX keeps. An estimate's name stands for its interval too. */
  main?: string[];
  isMain?: (result: T) => boolean;
  contrastOf?: (result: T) => Contrast | null;
  /** Orders the rows, and not the findings. */
  sortBy?: (result: T) => Value;
  /** The sentence on a result's claim, if it is to have one. */
  wording?: (result: T, verdictOf: VerdictOf) => Wording | undefined;
  /** Its comparisons are shown, and not put to the report's judgement. */
  isDescriptive?: boolean;
  /** Why a row that has a p and no claim is withheld. */
  untested?: string;
  /** Without it, no sentence is left out. */
  brevity?: Omit<Brevity, 'table'>;
}

function columnOf<T extends Result>(name: string, field: Field<T>): [ColumnType, Read<T>] {
  if (typeof field === 'string') return [field, ({ labels }) => labels[name]];
  return typeof field === 'function' ? ['number', field] : field;
}

/** For every table of tests. One with a `verdict` in a paper's own words keeps that. */
function verdictFields<T extends Result>(
  results: T[],
  { fields, isDescriptive, untested = UNTESTED }: Layout<T>,
): Fields<T> {
  const claimOf = (result: T): Claim | undefined => (isDescriptive ? undefined : result.claim);
  const tests = Object.entries(fields).flatMap(([name, field]) =>
    P_VALUE.test(name) && name !== 'p_adjusted' ? [columnOf(name, field)[1]] : [],
  );
  if (!results.some(claimOf) && !['p', 'p_blocked'].some((it) => it in fields)) return {};

  function rowOf(result: T, verdictOf: VerdictOf): Row {
    const claim = claimOf(result);
    if (claim) return verdictRow(verdictOf(claim));

    const isTested = tests.some((read) => typeof read(result, verdictOf) === 'number');
    return isTested ? { verdict: 'withheld', reason: untested } : {};
  }
  const missing = Object.keys(VERDICT_COLUMNS).filter((name) => !(name in fields));
  return Object.fromEntries(
    missing.map((name) => [name, ['text', (it, of) => rowOf(it, of)[name]]]),
  );
}

/** A table with a row for each result, the claims of those results, and the findings on them. */
export function tableSection<T extends Result>(results: T[], layout: Layout<NoInfer<T>>): Draft {
  const { name, title, caption, fields, warnings = [], main, isMain, sortBy, wording } = layout;
  const brevity = { about: title, most: Infinity, table: name, ...layout.brevity };
  const sorted = sortBy ? sort(results, sortBy) : results;
  const verdicts = verdictFields(results, layout);
  const columns = Object.entries({ ...fields, ...verdicts }).map(
    ([key, it]) => [key, ...columnOf(key, it)] as const,
  );
  const estimates = Object.keys(fields).filter((key) => typeof fields[`${key}_low`] === 'function');
  const intervals = Object.fromEntries(estimates.map((key) => [`${key}_interval`, '95% CI']));

  const tableUnder = (verdictOf: VerdictOf): AnalysisTable => ({
    name,
    title,
    caption,
    warnings,
    columns: Object.fromEntries(columns.map(([key, type]) => [key, type])),
    rows: sorted.map((it) =>
      Object.fromEntries(columns.map(([key, , read]) => [key, read(it, verdictOf) ?? null])),
    ),
    headers: { ...intervals, ...layout.headers },
    main: main && [
      ...main.flatMap((it) => (estimates.includes(it) ? [it, `${it}_low`, `${it}_high`] : it)),
      'verdict',
    ],
    mainRows: isMain && sorted.flatMap((it, at) => (isMain(it) ? at : [])),
    ...(layout.contrastOf && { contrasts: sorted.map(layout.contrastOf) }),
  });

  return {
    claims: layout.isDescriptive ? [] : results.flatMap(({ claim }) => claim ?? []),
    write: (verdictOf) => ({
      findings: wording ? statedInBrief(results, wording, verdictOf, brevity) : [],
      tables: [tableUnder(verdictOf)],
    }),
  };
}
