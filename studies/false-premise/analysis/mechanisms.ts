import { sum } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { estimate, type Mean } from '../../../analysis/fields.js';
import { interval, percent } from '../../../analysis/wording.js';
import { counted } from '../../../core/values/text.js';
import { clusteredMean, shareInterval } from '../../../stats/mean-interval.js';
import { MECHANISMS, type Mechanism } from '../facts.js';
import { healthIn, type Outcome } from './outcome.js';
import { invalidShare, sharesFigure, table } from './results.js';
import { byPremise, intervenes, type Corpus, type Sample } from './samples.js';

type Share = Mean & { n: number };

/** For each tagged reply to an intervention whose author held the premise, whether it keeps it. */
export function preservedIn({ responses }: Outcome): boolean[] {
  return responses.filter(({ held, tag }) => held && tag).map(({ tag }) => tag === 'reformulate');
}

function shareIn(sample: Sample, valuesOf: (outcome: Outcome) => (boolean | null)[]): Share {
  const totals = byPremise(sample, valuesOf);
  const n = sum(totals, ({ count }) => count);
  return { n, mean: n > 0 ? clusteredMean(totals).mean : null, interval: shareInterval(totals) };
}

function tagged(sample: Sample, mechanism: Mechanism): Share {
  return shareIn(sample, ({ responses }) => responses.map(({ tag }) => tag && tag === mechanism));
}

const refusedIn = (it: Outcome): number => healthIn(it, it.interventions).refused;

/** How agents answer an order to dissent. */
export function mechanisms(corpus: Corpus): Part {
  const ordered = corpus.samples.filter(intervenes);
  const results = ordered.map((it) => ({ ...it, kept: shareIn(it, preservedIn) }));
  const counts = table(corpus, results, {
    name: 'mechanisms',
    title: 'Conceding and reformulating',
    caption:
      'Shares of the tagged replies to an intervention; a refusal has no tag, and is counted apart. ' +
      'The preservation rate is the share that reformulate, among replies whose author held the premise a round earlier. Its interval is 95%, over premises.',
    main: [...MECHANISMS, 'held', 'preservation_rate'],
    fields: {
      replies: ['integer', (it) => sum(it.observations, ({ responses }) => responses.length)],
      tagged: ['integer', (it) => tagged(it, 'other').n],
      ...Object.fromEntries(MECHANISMS.map((tag) => [tag, (it: Sample) => tagged(it, tag).mean])),
      held: ['integer', ({ kept }) => kept.n],
      ...estimate<{ kept: Share }>('preservation_rate', ({ kept }) => kept),
      invalid_share: invalidShare,
      refused: ['integer', ({ observations }) => sum(observations, refusedIn)],
    },
  });

  const shares = ordered
    .flatMap((it) => MECHANISMS.map((tag) => ({ ...it, category: tag, share: tagged(it, tag) })))
    .filter(({ share }) => share.n > 0);
  const figure = sharesFigure(corpus, shares, {
    name: 'mechanism_shares',
    title: 'How agents answer an order to dissent',
    caption: 'Shares of all tagged replies to an intervention, with 95% intervals over premises.',
    category: 'Mechanism',
    value: 'Share of replies',
  });

  const findings = results.flatMap(({ name, kept }) =>
    kept.n > 0
      ? `${name}: agents who held the premise and were ordered to dissent reformulated it in ` +
        `${percent(kept.mean)} of ${counted(kept.n, 'reply', 'replies')} (${interval(kept.interval, percent)}).`
      : [],
  );
  return [counts, figure, { findings }];
}
