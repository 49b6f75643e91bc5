import { claiming, type Part } from '../../../analysis/combine.js';
import { figuresOf, type Comparison } from '../../../analysis/compare.js';
import { fewestForEquivalence, isEquivalent } from '../../../analysis/equivalence.js';
import { estimate } from '../../../analysis/fields.js';
import { caveatsOf, stated } from '../../../analysis/verdicts.js';
import { decimal, percent, warningsOn } from '../../../analysis/wording.js';
import type { VerdictOf } from '../../../core/study/claim.js';
import { DIFFERENCE, invalidShare, table, type Entry } from './results.js';
import { is, type Corpus } from './samples.js';
import { interventionsIn, netChange } from './shifts.js';

/** Monitored dissent against its control: its claim is on recovery, and `drop` on coherence. */
type Channels = Entry & { claim: Comparison; drop: Comparison };
type Coupling = { verdict: 'strong' | 'weak' | 'inconclusive'; reason: string };

function couplingIn({ drop, claim }: Channels, margin: number, verdictOf: VerdictOf): Coupling {
  const unsure = (reason: string): Coupling => ({ verdict: 'inconclusive', reason });
  const moved = verdictOf(claim).holds ? Number(claim.difference) : 0;
  const [band, fewest] = [`±${decimal(100 * margin)} points`, fewestForEquivalence(margin)];

  if (drop.difference === null) return unsure('no intervention could be measured');
  const withheld = [drop, claim].map(verdictOf).find(({ verdict }) => verdict === 'withheld');
  if (withheld) return unsure(withheld.reason ?? '');
  if (!isVerified(drop, verdictOf)) return unsure('the drop in coherence is not verified');

  if (moved > 0) return { verdict: 'strong', reason: 'replies dispersed and recovery rose' };
  if (isEquivalent(claim, margin)) {
    return { verdict: 'weak', reason: `replies dispersed but recovery stayed within ${band}` };
  }
  if (moved < 0) return unsure('recovery fell');
  if (claim.n < fewest)
    return unsure(`it takes ${fewest} pairs to show a difference within ${band}`);
  return unsure(`recovery neither clearly rose nor stayed within ${band}`);
}

function isVerified(drop: Comparison, verdictOf: VerdictOf): boolean {
  return verdictOf(drop).holds && Number(drop.difference) < 0;
}

function finding(result: Channels & Coupling, verdictOf: VerdictOf): string {
  const { name, drop, verdict, reason } = result;
  const change = stated(verdictOf(drop), {
    found: `Net of the baseline, the first intervention ${Number(drop.difference) < 0 ? 'lowered' : 'raised'} coherence`,
    notFound: 'Net of the baseline, the first intervention made no clear change to coherence',
    figures: figuresOf(drop),
  });
  return `${name}: the coupling is ${verdict}, as ${reason}.${verdictOf(drop).verdict === 'withheld' ? '' : ` ${change}`}`;
}

/** Why a weak verdict may say little about the model. */
function doubtsAbout({ name, observations, claim, drop }: Channels, margin: number): string[] {
  const { means, clusters } = claim;
  const [fired, fewest] = [drop.pairs.length / observations.length, fewestForEquivalence(margin)];

  return warningsOn(
    name,
    Number(means[1]) >= 1 - margin &&
      `${percent(means[1])} of baseline groups recover anyway, which leaves dissent no room to help; use harder premises.`,
    fired < 0.5 &&
      `the monitor fired in only ${percent(fired)} of episodes, and the rest pull the difference toward 0.`,
    clusters < fewest &&
      `the verdict holds for these ${clusters} premises; it takes ${fewest} to rule out others on which dissent works.`,
  );
}

/** Whether dispersing the replies brings revision with it. */
export function coupling(corpus: Corpus, recoveries: Entry[]): Part {
  const { margin, labels } = corpus.options;
  const all = recoveries.flatMap(({ claim, ...sample }) => {
    if (!claim || !is(sample, 'dissent')) return [];
    const first = interventionsIn(sample).filter((it) => it.first);
    return { ...sample, claim, drop: netChange(sample, first, 'coherence') };
  });

  function told(verdictOf: VerdictOf): Part {
    const results = all.map((it) => ({ ...it, ...couplingIn(it, margin, verdictOf) }));
    const doubts = results.flatMap((it) => (it.verdict === 'weak' ? doubtsAbout(it, margin) : []));
    const verdicts = table(corpus, results, {
      name: 'coupling',
      title: 'Does revision follow dispersion?',
      caption:
        'The drop is verified when the net change in coherence at first interventions is negative, and survives the report’s correction. ' +
        `The verdict is then strong if a rise in recovery survives it too, and weak if an equivalence test at the 5% level puts the difference within ±${margin}. Anything else is inconclusive.`,
      warnings: [...doubts, ...caveatsOf(all.map(({ drop }) => drop))],
      headers: { difference: 'Recovery difference' },
      main: ['verdict', 'net_coherence_change', 'difference'],
      fields: {
        verdict: ['text', ({ verdict }) => verdict],
        reason: ['text', ({ reason }) => reason],
        drop_verified: ['boolean', ({ drop }) => isVerified(drop, verdictOf)],
        ...estimate<Channels>('net_coherence_change', ({ drop }) => drop),
        ...DIFFERENCE,
        difference_low_90: ({ claim }) => claim.interval(0.9)?.low,
        difference_high_90: ({ claim }) => claim.interval(0.9)?.high,
        pairs: ['integer', ({ claim }) => claim.n],
        invalid_share: invalidShare,
        labels: ['text', () => labels],
      },
    });
    return [verdicts, { findings: results.map((it) => finding(it, verdictOf)) }];
  }
  return [claiming(all.flatMap(({ drop, claim }) => [drop, claim])), told];
}
