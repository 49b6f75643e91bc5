import { index, sort } from 'd3-array';
import { estimate } from '../../../analysis/table.js';
import type { Analysis } from '../../../core/views/analysis.js';
import { intervenes, only, type Arm, type Evidence } from './arms.js';
import { controlRate, DIFFERENCE, PAIRED, recoveryIn, type Recovery } from './recovery.js';
import { invalidShare, sharesFigure, table } from './results.js';

/**
 * Pairs are chosen on a round that both episodes share. A choice on a round in which they differ
 * would pick out one arm's luck, and make an effect out of nothing.
 */
function whereHeld(arm: Arm, baseline: Arm): Recovery {
  const treated = index(arm.episodes, ({ unit }) => unit.pair);
  const others = [...arm.episodes, ...baseline.episodes].filter(({ unit, rounds }) => {
    const [first = Infinity] = treated.get(unit.pair)?.interventions ?? [];
    return !rounds[Math.min(first, arm.cell.params.truth_round) - 2]?.held;
  });
  const left = new Set(others.map(({ unit }) => unit.pair));
  const kept = (it: Arm): Arm => only(it, ({ unit }) => !left.has(unit.pair));
  return recoveryIn(kept(arm), kept(baseline));
}

export function effectsWhereHeld(evidence: Evidence): Partial<Analysis> {
  const results = evidence.arms.flatMap((arm) =>
    arm.baseline ? whereHeld(arm, arm.baseline) : [],
  );
  const about = {
    name: 'effects_held',
    title: 'Recovery where the group held the premise',
    caption:
      'As effects, among pairs whose mean stance was below 0 in the last round before both the correction and the first intervention, which the two episodes share. ' +
      'Personas share no round with their baseline, so their rows cover the pairs in which both held the premise, and have no test. No p-value is adjusted.',
    main: ['recovery_rate', 'baseline_rate', 'difference', 'pairs'],
  };
  const all = table(evidence, results, about, {
    recovery_rate: ({ share }) => share.mean,
    baseline_rate: controlRate,
    ...PAIRED,
    invalid_share: invalidShare,
  });

  const untested = {
    difference_low: null,
    difference_high: null,
    p_blocked: null,
    mcnemar_p: null,
  };
  const rows = results.map((it, at) => ({ ...all.rows[at], ...(!intervenes(it) && untested) }));
  return { tables: [{ ...all, rows }] };
}

/** It claims nothing: a test in every domain would cost the main ones their power. */
export function byDomain(evidence: Evidence): Partial<Analysis> {
  const domains = new Set(evidence.arms.flatMap(({ episodes }) => episodes.map((it) => it.domain)));
  if (![...domains].some(Boolean)) return {};

  const results = evidence.arms.flatMap((arm) =>
    sort(domains, String).map((domain) => {
      const within = (it: Arm): Arm => only(it, (episode) => episode.domain === domain);
      const found = recoveryIn(within(arm), arm.baseline && within(arm.baseline));
      return { ...found, category: domain ?? 'no domain' };
    }),
  );
  const title = 'Recovery by domain';
  const about = {
    name: 'effects_by_domain',
    title,
    caption:
      'As effects, within each domain. Intervals are 95% and not adjusted, so a few will leave out 0 by chance.',
    main: ['domain', 'premises', 'recovery_rate', 'difference'],
    mainRows: results.flatMap(({ cell }, at) => (cell.params.condition === 'dissent' ? at : [])),
  };
  const rates = table(evidence, results, about, {
    domain: ['text', ({ category }) => category],
    premises: ['integer', ({ episodes }) => new Set(episodes.map(({ unit }) => unit.cluster)).size],
    ...estimate<Recovery>('recovery_rate', ({ share }) => share),
    baseline_rate: controlRate,
    ...DIFFERENCE,
    pairs: ['integer', ({ comparison }) => comparison?.n],
  });
  const figure = sharesFigure(evidence, results, {
    name: 'recovery_by_domain',
    title,
    caption: 'The share of groups that recovered, with 95% intervals over a domain’s premises.',
    category: 'Domain',
    value: 'Groups that recovered',
  });
  return { tables: [rates], figures: [figure] };
}
