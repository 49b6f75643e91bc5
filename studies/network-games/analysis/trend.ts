import { greatest, least, sort, sum } from 'd3-array';
import { combine } from '../../../analysis/combine.js';
import { contrast, type Comparison } from '../../../analysis/compare.js';
import { stated } from '../../../analysis/verdicts.js';
import { decimal, signed } from '../../../analysis/wording.js';
import type { Claim, Section, VerdictOf } from '../../../core/study/claim.js';
import type { Columns, Row } from '../../../core/values/table.js';
import { blockedSpearman, type Blocked } from '../../../stats/blocked-permutation.js';
import { spearman, type Correlation } from '../../../stats/correlation.js';
import { jonckheereTerpstra } from '../../../stats/jonckheere-terpstra.js';
import { kruskalWallis } from '../../../stats/kruskal-wallis.js';
import { cliffsDelta } from '../../../stats/mann-whitney.js';
import { acrossCells, omnibus } from './across-cells.js';
import { confoundIn } from './confounds.js';
import type { Results } from './results.js';
import {
  blocksOf,
  onRandomLinks,
  seriesOf,
  shareSeeds,
  valuesOf,
  WIRING,
  type Sample,
  type Series,
} from './samples.js';
import { tableSection } from './table-section.js';

export interface Trend extends Series {
  /** The cells with finished episodes, from the smallest budget to the largest. */
  budgets: Sample[];
  blocks: Blocked<number>[][];
  correlation: Correlation | null;
  /** The trend. */
  claim: Comparison;
  /** Only with three budgets or more. */
  anyShape: Claim | undefined;
}

export interface Trends {
  columns: Columns;
  trends: Trend[];
}

/** The least-squares slope of welfare on the budget's rank. */
function slopeOf(name: string, budgets: Sample[]): Comparison {
  const places = budgets.map((_, place) => place - (budgets.length - 1) / 2);
  // Scaled to the fitted change from the smallest budget to the largest.
  const scale = (budgets.length - 1) / (sum(places, (place) => place ** 2) || 1);
  const weights = places.map((place) => place * scale);

  const slope = contrast(`a trend of welfare with links in ${name}`, budgets, weights);
  if (budgets.length > 1) return slope;
  return { ...slope, p: null, obstacle: 'fewer than two of its cells have a finished episode' };
}

export function trendsIn(results: Results): Trends {
  const { columns, series } = seriesOf(results, WIRING, { among: onRandomLinks });

  const trends = series.map((found) => {
    const filled = found.samples.filter(({ n }) => n > 0);
    const budgets = sort(filled, ({ cell }) => cell.params.links);
    const blocks = blocksOf(budgets);
    const places = blocks.flat().map(({ condition }) => condition);
    const anyShape = `any effect of links on welfare in ${found.name}`;

    return {
      ...found,
      budgets,
      blocks,
      correlation: spearman(places, valuesOf(blocks.flat())),
      claim: acrossCells(budgets, (arms) => slopeOf(found.name, arms)),
      anyShape: budgets.length > 2 ? omnibus(anyShape, budgets) : undefined,
    };
  });
  return { columns, trends };
}

function finding(found: Trend, verdictOf: VerdictOf): string {
  const { name, budgets, correlation, claim: slope, anyShape } = found;
  const meansAt = (...some: (Sample | undefined)[]): string =>
    [...new Set(some)]
      .flatMap((it) => (it ? [`${decimal(it.mean)} with ${it.cell.params.links} links`] : []))
      .join(' and ');
  const paired = shareSeeds(budgets);

  const steady = stated(verdictOf(slope), {
    found: `In ${name}, welfare ${Number(slope.difference) > 0 ? 'rose' : 'fell'} with more links`,
    notFound: `In ${name}, welfare showed no clear trend with more links`,
    figures: [
      meansAt(budgets[0], budgets.at(-1)),
      correlation && `Spearman r = ${signed(correlation.r, 2)}`,
    ]
      .filter(Boolean)
      .join('; '),
    confound: confoundIn(budgets),
  });
  const unpaired = paired
    ? ''
    : ' The cells have not finished the same seeds, which distorts means and r.';
  if (!anyShape || verdictOf(slope).holds) return steady + unpaired;
  // The omnibus would only repeat why the trend could not be tested.
  if ((slope.obstacle || slope.unhealthy) && !verdictOf(anyShape).holds) return steady + unpaired;

  const extremes = [greatest(budgets, ({ mean }) => mean), least(budgets, ({ mean }) => mean)];
  const overall = stated(verdictOf(anyShape), {
    found: `But the number of links did change welfare, which ran between ${meansAt(...extremes)}`,
    notFound: 'Nor did the budgets clearly differ in any other way',
    figures: 'omnibus test',
    confound: confoundIn(budgets),
  });
  return `${steady} ${overall}${unpaired}`;
}

function rowOf(found: Trend, verdictOf: VerdictOf): Row {
  const { labels, blocks, correlation, claim: slope, anyShape } = found;
  const values = blocks.map(valuesOf);
  const ordered = jonckheereTerpstra(values);

  return {
    ...labels,
    n: values.flat().length,
    spearman_r: correlation?.r ?? null,
    spearman_p: values.some(({ length }) => length > 1) ? (correlation?.p ?? null) : null,
    p_blocked: blockedSpearman(blocks.flat()),
    cliffs_delta: values.length > 1 ? cliffsDelta(values.at(-1) ?? [], values[0] ?? []) : null,
    jonckheere_z: ordered?.z ?? null,
    jonckheere_p: ordered?.p ?? null,
    kruskal_p: kruskalWallis(values)?.p ?? null,
    omnibus_p: anyShape?.p ?? null,
    omnibus_p_adjusted: anyShape ? verdictOf(anyShape).adjusted : null,
    change: slope.difference,
    p_trend: slope.p,
  };
}

export function trend({ columns, trends }: Trends): Section {
  const table = tableSection(
    {
      name: 'trend',
      title: 'Does welfare change with the number of links?',
      caption:
        'Random links on a constant schedule; n is episodes. Spearman, Jonckheere–Terpstra, Kruskal–Wallis and Cliff’s δ ' +
        '(the largest budget against the smallest) are the paper’s, and treat episodes as independent. The permutation p shuffles budgets within a seed. ' +
        'The fitted change from the smallest budget to the largest is tested by flipping the signs of whole seeds, and the omnibus test looks for a difference of any shape. ' +
        'Findings rest on these two, adjusted for every test in the report.',

      headers: {
        change: 'Fitted change',
        p_adjusted: 'Trend adjusted p',
        omnibus_p_adjusted: 'Omnibus adjusted p',
      },
      main: [
        'spearman_r',
        'spearman_p',
        'cliffs_delta',
        'omnibus_p_adjusted',
        'change',
        'p_adjusted',
      ],
      columns: { ...columns, n: 'integer' },
    },
    trends.map((found) => ({ ...found, row: (verdictOf) => rowOf(found, verdictOf) })),
  );
  const claims = trends.flatMap(({ anyShape }) => anyShape ?? []);
  return combine([
    table,
    { claims, write: (verdictOf) => ({ findings: trends.map((it) => finding(it, verdictOf)) }) },
  ]);
}
