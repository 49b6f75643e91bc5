import { healthWarnings, sharesOf } from '../../../analysis/health.js';
import { fewOf } from '../../../analysis/sections/evidence.js';
import { caveatsOf, stated, statedInBrief, type Wording } from '../../../analysis/verdicts.js';
import type { Claim, Draft, VerdictOf } from '../../../core/study/claim.js';
import type { Tally } from '../../../core/study/unit.js';
import type { Row } from '../../../core/values/table.js';
import { counted } from '../../../core/values/text.js';
import type { AnalysisTable } from '../../../core/views/analysis.js';
import { shareSeeds, type Sample } from './samples.js';

/** The cells that a row or a panel rests on, and what is claimed of them. */
export interface Basis {
  name: string;
  samples: Sample[];
  claim?: Claim;
}

export interface Entry extends Basis {
  /** Without it, the claim gets no sentence here. */
  wording?: Wording | undefined;
  /** Its keys are the table's columns, in their order. */
  row(verdictOf: VerdictOf): Row;
}

/** `columns` need only give those that are not of type number. */
export interface Layout extends Omit<AnalysisTable, 'rows' | 'warnings'> {
  /** What the claims are about, and how many of them get a sentence each. */
  findings?: { about: string; most: number };
}

const HEADERS = { interval: '95% CI', invalid_share: 'Invalid', kruskal_p: 'Kruskal p' };

function talliesOf(samples: Sample[]): Tally[] {
  return samples.flatMap(({ observations }) => observations.map(({ unit }) => unit.health));
}

/** Missing cells, uneven seeds, copies, and replies that went wrong. */
export function warningsOf(bases: Basis[]): string[] {
  const warnings = bases.flatMap(({ name, samples, claim }) => {
    const empty = samples.filter(({ n }) => n === 0).length;
    const gaps = [
      empty > 0 && `no episode has finished in ${empty} of ${counted(samples.length, 'cell')}`,
      !shareSeeds(samples) &&
        'the cells have not finished the same seeds, so their means are not paired',
      samples.some(({ distinct }) => distinct.length === 1) &&
        'a cell with one distinct episode has no standard error',
      claim?.obstacle,
    ];
    return [
      ...caveatsOf(claim ? [claim] : []),
      ...healthWarnings(name, talliesOf(samples)),
      ...gaps.flatMap((gap) => (gap ? [`${name}: ${gap}.`] : [])),
    ];
  });
  return fewOf(warnings);
}

/** A table with the findings on its rows. Each row ends with its adjusted p and its replies' health. */
export function tableSection({ findings, ...table }: Layout, entries: Entry[]): Draft {
  function write(verdictOf: VerdictOf): ReturnType<Draft['write']> {
    const rows = entries.map(({ row, claim, samples }) => {
      const { invalid, ...shares } = sharesOf(talliesOf(samples));
      const verdict = claim && { p_adjusted: verdictOf(claim).adjusted };
      return { ...row(verdictOf), ...verdict, invalid_share: invalid, ...shares };
    });
    const [first] = rows;
    if (!first) return {};

    const columns = Object.fromEntries(
      Object.keys(first).map((name) => [name, table.columns[name] ?? 'number']),
    );
    const headers = { ...HEADERS, ...table.headers };
    const family = entries.flatMap(({ claim, wording }) => {
      if (!claim || !wording) return [];
      return { verdict: verdictOf(claim), sentence: () => stated(verdictOf(claim), wording) };
    });

    return {
      findings: findings ? statedInBrief(family, { ...findings, table: table.name }) : [],
      tables: [{ ...table, headers, warnings: warningsOf(entries), columns, rows }],
    };
  }
  return { claims: entries.flatMap(({ claim }) => claim ?? []), write };
}
