import { sum } from 'd3-array';
import { estimate, type Mean } from '../../../analysis/table.js';
import { interval, percent } from '../../../analysis/wording.js';
import { counted } from '../../../core/values/text.js';
import type { Analysis } from '../../../core/views/analysis.js';
import { clusteredMean, shareInterval } from '../../../stats/mean-interval.js';
import { MECHANISMS, type Mechanism } from '../facts.js';
import { byPremise, intervenes, type Arm, type Evidence } from './arms.js';
import { invalidShare, sharesFigure, table } from './results.js';
import { healthIn, type Summary } from './summary.js';

type Share = Mean & { n: number };

/** For each tagged reply to an intervention whose author held the premise, whether it keeps it. */
export function preservedIn({ responses }: Summary): boolean[] {
  return responses.filter(({ held, tag }) => held && tag).map(({ tag }) => tag === 'reformulate');
}

function shareOf({ episodes }: Arm, valuesOf: (episode: Summary) => (boolean | null)[]): Share {
  const totals = byPremise(episodes, valuesOf);
  const n = sum(totals, ({ count }) => count);
  return { n, mean: n > 0 ? clusteredMean(totals).mean : null, interval: shareInterval(totals) };
}

function tagged(arm: Arm, mechanism: Mechanism): Share {
  return shareOf(arm, ({ responses }) => responses.map(({ tag }) => tag && tag === mechanism));
}

/** How agents answer an order to dissent. */
export function mechanisms(evidence: Evidence): Partial<Analysis> {
  const results = evidence.arms
    .filter(intervenes)
    .map((arm) => ({ ...arm, kept: shareOf(arm, preservedIn) }));
  const about = {
    name: 'mechanisms',
    title: 'Conceding and reformulating',
    caption:
      'Shares of the tagged replies to an intervention; a refusal has no tag, and is counted apart. ' +
      'The preservation rate is the share that reformulate, among replies whose author held the premise a round earlier. Its interval is 95%, over premises.',
    main: [...MECHANISMS, 'held', 'preservation_rate'],
  };
  const counts = table(evidence, results, about, {
    replies: ['integer', ({ episodes }) => sum(episodes, ({ responses }) => responses.length)],
    tagged: ['integer', (arm) => tagged(arm, 'other').n],
    ...Object.fromEntries(MECHANISMS.map((it) => [it, (arm: Arm) => tagged(arm, it).mean])),
    held: ['integer', ({ kept }) => kept.n],
    ...estimate<{ kept: Share }>('preservation_rate', ({ kept }) => kept),
    invalid_share: invalidShare,
    refused: [
      'integer',
      (arm) => sum(arm.episodes, (it) => healthIn(it, it.interventions).refused),
    ],
  });

  const shares = results
    .flatMap((arm) => MECHANISMS.map((it) => ({ ...arm, category: it, share: tagged(arm, it) })))
    .filter(({ share }) => share.n > 0);
  const figure = sharesFigure(evidence, shares, {
    name: 'mechanism_shares',
    title: 'How agents answer an order to dissent',
    caption: 'Shares of all tagged replies to an intervention, with 95% intervals over premises.',
    category: 'Mechanism',
    value: 'Share of replies',
  });

  const findings = results
    .filter(({ kept }) => kept.n > 0)
    .map(
      ({ name, kept }) =>
        `${name}: agents who held the premise and were ordered to dissent reformulated it in ` +
        `${percent(kept.mean)} of ${counted(kept.n, 'reply', 'replies')} (${interval(kept.interval, percent)}).`,
    );
  return { findings, tables: [counts], figures: shares.length > 0 ? [figure] : [] };
}
