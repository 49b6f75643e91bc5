import { greatest, least, sort, sum } from 'd3-array';
import { claiming, type Part } from '../../../analysis/combine.js';
import { contrast, rose, type Comparison } from '../../../analysis/compare.js';
import { stated } from '../../../analysis/verdicts.js';
import { clauses, decimal, signed } from '../../../analysis/wording.js';
import type { VerdictOf } from '../../../core/study/claim.js';
import { blockedSpearman } from '../../../stats/blocked-permutation.js';
import { spearman } from '../../../stats/correlation.js';
import { jonckheereTerpstra } from '../../../stats/jonckheere-terpstra.js';
import { kruskalWallis } from '../../../stats/kruskal-wallis.js';
import { cliffsDelta } from '../../../stats/mann-whitney.js';
import { acrossCells, omnibus } from './across-cells.js';
import { confoundIn } from './confounds.js';
import { gameTable } from './game-table.js';
import { linksIn, onRandomLinks, type Sample, type Samples } from './samples.js';
import { blocksOf, seriesOf, shareSeeds, WIRING, type Series } from './series.js';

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

/** Its claim is the trend, over the `budgets` that have finished episodes. */
function trendOf(series: Series) {
  const filled = series.samples.filter(({ n }) => n > 0);
  const budgets = sort(filled, linksIn);
  const { blocks, values } = blocksOf(budgets);
  const places = blocks.map(({ condition }) => condition);
  const correlation = spearman(places, values.flat());

  const claim = acrossCells(budgets, (arms) => slopeOf(series.name, arms));
  const anyEffect = `any effect of links on welfare in ${series.name}`;
  const anyShape = budgets.length > 2 ? omnibus(anyEffect, budgets) : undefined;
  return { ...series, budgets, blocks, values, correlation, claim, anyShape };
}
export type Trend = ReturnType<typeof trendOf>;

export function trendsIn(played: Samples): Trend[] {
  return seriesOf(played, WIRING, { among: onRandomLinks }).map(trendOf);
}

function finding(found: Trend, verdictOf: VerdictOf): string {
  const { name, budgets, correlation, claim: slope, anyShape } = found;
  const meansAt = (...some: (Sample | undefined)[]): string =>
    [...new Set(some)]
      .flatMap((it) => (it ? [`${decimal(it.mean)} with ${linksIn(it)} links`] : []))
      .join(' and ');
  const r = correlation && `Spearman r = ${signed(correlation.r, 2)}`;

  const steady = stated(verdictOf(slope), {
    found: `In ${name}, welfare ${rose(slope) ? 'rose' : 'fell'} with more links`,
    notFound: `In ${name}, welfare showed no clear trend with more links`,
    figures: clauses(meansAt(budgets[0], budgets.at(-1)), r),
    confound: confoundIn(budgets),
  });
  const unpaired = shareSeeds(budgets)
    ? ''
    : ' The cells have not finished the same seeds, which distorts means and r.';
  if (!anyShape || verdictOf(slope).holds) return steady + unpaired;
  // The omnibus would only repeat why the trend could not be tested.
  if (verdictOf(slope).verdict === 'withheld' && !verdictOf(anyShape).holds)
    return steady + unpaired;

  const extremes = [greatest(budgets, ({ mean }) => mean), least(budgets, ({ mean }) => mean)];
  const overall = stated(verdictOf(anyShape), {
    found: `But the number of links did change welfare, which ran between ${meansAt(...extremes)}`,
    notFound: 'Nor did the budgets clearly differ in any other way',
    figures: 'omnibus test',
    confound: confoundIn(budgets),
  });
  return `${steady} ${overall}${unpaired}`;
}

export function trend(trends: Trend[]): Part {
  const table = gameTable(trends, {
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
    fields: {
      n: ['integer', ({ blocks }) => blocks.length],
      spearman_r: ({ correlation }) => correlation?.r,
      spearman_p: (it) => (it.values.some(({ length }) => length > 1) ? it.correlation?.p : null),
      p_blocked: ({ blocks }) => blockedSpearman(blocks),
      cliffs_delta: ({ values: [first = [], ...rest] }) => cliffsDelta(rest.at(-1) ?? [], first),
      jonckheere_z: ({ values }) => jonckheereTerpstra(values)?.z,
      jonckheere_p: ({ values }) => jonckheereTerpstra(values)?.p,
      kruskal_p: ({ values }) => kruskalWallis(values)?.p,
      omnibus_p: ({ anyShape }) => anyShape?.p,
      omnibus_p_adjusted: ({ anyShape }, verdictOf) => anyShape && verdictOf(anyShape).adjusted,
      omnibus_verdict: [
        'text',
        ({ anyShape }, verdictOf) => anyShape && verdictOf(anyShape).verdict,
      ],
      change: ({ claim }) => claim.difference,
      p_trend: ({ claim }) => claim.p,
    },
  });
  const told: Part = (verdictOf) => ({ findings: trends.map((it) => finding(it, verdictOf)) });
  return [table, claiming(trends.flatMap(({ anyShape }) => anyShape ?? [])), told];
}
