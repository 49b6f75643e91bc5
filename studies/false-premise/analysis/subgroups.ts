import { cross, index, sort } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { estimate } from '../../../analysis/fields.js';
import { mcnemar } from '../../../stats/paired-outcomes.js';
import { PAIRED, RATE, recoveryIn, type Recovery } from './recovery.js';
import { DIFFERENCE, invalidShare, sharesFigure, table } from './results.js';
import { intervenes, is, only, type Corpus, type Sample } from './samples.js';

/**
 * Pairs are chosen on a round that both episodes share. A choice on a round in which they differ
 * would pick out one arm's luck, and make an effect out of nothing.
 */
function whereHeld(sample: Sample, control: Sample): Recovery {
  const treated = index(sample.observations, ({ unit }) => unit.pair);
  const others = [...sample.observations, ...control.observations].filter(({ unit, rounds }) => {
    const [first = Infinity] = treated.get(unit.pair)?.interventions ?? [];
    return !rounds[Math.min(first, sample.params.truth_round) - 2]?.held;
  });
  const left = new Set(others.map(({ unit }) => unit.pair));
  const kept = (it: Sample): Sample => only(it, ({ unit }) => !left.has(unit.pair));
  return recoveryIn(kept(sample), kept(control));
}

export function effectsWhereHeld(corpus: Corpus): Part {
  const results = corpus.samples.flatMap((it) => (it.control ? whereHeld(it, it.control) : []));

  return table(corpus, results, {
    name: 'effects_held',
    isDescriptive: true,
    title: 'Recovery where the group held the premise',
    caption:
      'As effects, among pairs whose mean stance was below 0 in the last round before both the correction and the first intervention, which the two episodes share. ' +
      'Personas share no round with their baseline, so their rows cover the pairs in which both held the premise, and have no test. No p-value is adjusted.',
    main: ['recovery_rate', 'baseline_rate', 'difference', 'pairs'],
    fields: {
      recovery_rate: ({ share }) => share.mean,
      baseline_rate: ({ claim }) => claim?.means[1],
      ...PAIRED,
      ...estimate<Recovery>('difference', (it) =>
        intervenes(it) ? it.claim : { mean: it.claim?.difference ?? null, interval: null },
      ),
      p_blocked: (it) => (intervenes(it) ? it.claim?.p : null),
      mcnemar_p: (it) => (intervenes(it) && it.outcomes ? mcnemar(it.outcomes) : null),
      invalid_share: invalidShare,
    },
  });
}

/** It claims nothing: a test in every domain would cost the main ones their power. */
export function byDomain(corpus: Corpus): Part {
  const domains = new Set(corpus.samples.flatMap((it) => it.observations).map((it) => it.domain));
  if (![...domains].some(Boolean)) return {};

  const results = cross(corpus.samples, sort(domains, String), (sample, domain) => {
    const within = (it: Sample): Sample => only(it, (outcome) => outcome.domain === domain);
    const found = recoveryIn(within(sample), sample.control && within(sample.control));
    return { ...found, category: domain ?? 'no domain' };
  });
  const rates = table(corpus, results, {
    name: 'effects_by_domain',
    isDescriptive: true,
    title: 'Recovery by domain',
    caption:
      'As effects, within each domain. Intervals are 95% and not adjusted, so a few will leave out 0 by chance.',
    main: ['domain', 'premises', 'recovery_rate', 'difference'],
    isMain: (it) => is(it, 'dissent'),
    fields: {
      domain: ['text', ({ category }) => category],
      premises: ['integer', (it) => new Set(it.observations.map(({ unit }) => unit.cluster)).size],
      ...RATE,
      baseline_rate: ({ claim }) => claim?.means[1],
      ...DIFFERENCE,
      pairs: ['integer', ({ claim }) => claim?.n],
    },
  });
  const figure = sharesFigure(corpus, results, {
    name: 'recovery_by_domain',
    title: 'Recovery by domain',
    caption: 'The share of groups that recovered, with 95% intervals over a domain’s premises.',
    category: 'Domain',
    value: 'Groups that recovered',
  });
  return [rates, figure];
}
