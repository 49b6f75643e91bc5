import { fewestForEquivalence, isEquivalent } from '../../../analysis/equivalence.js';
import { caveatsOf, figuresOf, stated, type Comparison } from '../../../analysis/index.js';
import { estimate } from '../../../analysis/table.js';
import { decimal, percent } from '../../../analysis/wording.js';
import type { Section, VerdictOf } from '../../../core/study/claim.js';
import { is, type Evidence } from './arms.js';
import { DIFFERENCE } from './recovery.js';
import { invalidShare, table, type Result } from './results.js';
import { interventionsIn, netChange } from './shifts.js';

/** Monitored dissent against its baseline: in recovery, and in coherence. */
type Channels = Result & { comparison: Comparison; drop: Comparison };

interface Verdict {
  verdict: 'strong' | 'weak' | 'inconclusive';
  reason: string;
}

function verdictOn({ drop, comparison }: Channels, margin: number, verdictOf: VerdictOf): Verdict {
  const unsure = (reason: string): Verdict => ({ verdict: 'inconclusive', reason });
  const moved = verdictOf(comparison).holds ? Number(comparison.difference) : 0;
  const [band, fewest] = [`±${decimal(100 * margin)} points`, fewestForEquivalence(margin)];

  if (drop.difference === null) return unsure('no intervention could be measured');
  if (drop.obstacle || comparison.obstacle) return unsure('too few premises for a test');
  if (drop.unhealthy || comparison.unhealthy) return unsure('replies went wrong unevenly');
  if (!isVerified(drop, verdictOf)) return unsure('the drop in coherence is not verified');

  if (moved > 0) return { verdict: 'strong', reason: 'replies dispersed and recovery rose' };
  if (isEquivalent(comparison, margin)) {
    return { verdict: 'weak', reason: `replies dispersed but recovery stayed within ${band}` };
  }
  if (moved < 0) return unsure('recovery fell');
  if (comparison.n < fewest)
    return unsure(`it takes ${fewest} pairs to show a difference within ${band}`);
  return unsure(`recovery neither clearly rose nor stayed within ${band}`);
}

function isVerified(drop: Comparison, verdictOf: VerdictOf): boolean {
  return verdictOf(drop).holds && Number(drop.difference) < 0;
}

function finding(
  { name, drop, verdict, reason }: Channels & Verdict,
  verdictOf: VerdictOf,
): string {
  const change = stated(verdictOf(drop), {
    found: `Net of the baseline, the first intervention ${Number(drop.difference) < 0 ? 'lowered' : 'raised'} coherence`,
    notFound: 'Net of the baseline, the first intervention made no clear change to coherence',
    figures: figuresOf(drop),
  });
  return `${name}: the coupling is ${verdict}, as ${reason}.${drop.n > 0 ? ` ${change}` : ''}`;
}

/** Why a weak verdict may say little about the model. */
function doubtsAbout({ name, episodes, comparison, drop }: Channels, margin: number): string[] {
  const { means, clusters } = comparison;
  const [fired, fewest] = [drop.pairs.length / episodes.length, fewestForEquivalence(margin)];

  return [
    Number(means[1]) >= 1 - margin &&
      `${percent(means[1])} of baseline groups recover anyway, which leaves dissent no room to help; use harder premises.`,
    fired < 0.5 &&
      `the monitor fired in only ${percent(fired)} of episodes, and the rest pull the difference toward 0.`,
    clusters < fewest &&
      `the verdict holds for these ${clusters} premises; it takes ${fewest} to rule out others on which dissent works.`,
  ].flatMap((warning) => (warning ? `${name}: ${warning}` : []));
}

/** Whether dispersing the replies brings revision with it. */
export function coupling(evidence: Evidence, recoveries: Result[]): Section {
  const { margin, labels } = evidence.options;
  const all = recoveries.flatMap(({ comparison, ...arm }) => {
    if (!comparison || !is(arm, 'dissent')) return [];
    const first = interventionsIn(arm).filter((it) => it.first);
    return { ...arm, comparison, drop: netChange(arm, first, 'coherence') };
  });

  return {
    claims: all.flatMap(({ drop, comparison }) => [drop, comparison]),
    write(verdictOf) {
      const results = all.map((it) => ({ ...it, ...verdictOn(it, margin, verdictOf) }));
      const doubts = results.flatMap((it) =>
        it.verdict === 'weak' ? doubtsAbout(it, margin) : [],
      );
      const about = {
        name: 'coupling',
        title: 'Does revision follow dispersion?',
        caption:
          'The drop is verified when the net change in coherence at first interventions is negative, and survives the report’s correction. ' +
          `The verdict is then strong if a rise in recovery survives it too, and weak if an equivalence test at the 5% level puts the difference within ±${margin}. Anything else is inconclusive.`,
        warnings: [...doubts, ...caveatsOf(all.map(({ drop }) => drop))],
        headers: { difference: 'Recovery difference' },
        main: ['verdict', 'net_coherence_change', 'difference'],
      };
      const verdicts = table(evidence, results, about, {
        verdict: ['text', ({ verdict }) => verdict],
        reason: ['text', ({ reason }) => reason],
        drop_verified: ['boolean', ({ drop }) => isVerified(drop, verdictOf)],
        ...estimate<Channels>('net_coherence_change', ({ drop }) => drop),
        ...DIFFERENCE,
        difference_low_90: ({ comparison }) => comparison.interval(0.9)?.low,
        difference_high_90: ({ comparison }) => comparison.interval(0.9)?.high,
        pairs: ['integer', ({ comparison }) => comparison.n],
        invalid_share: invalidShare,
        labels: ['text', () => labels],
      });
      return { findings: results.map((it) => finding(it, verdictOf)), tables: [verdicts] };
    },
  };
}
