import type { Part } from '../../../analysis/combine.js';
import { adjustedP } from '../../../analysis/fields.js';
import { decimal, interval, percent, warningsOn } from '../../../analysis/wording.js';
import { counted } from '../../../core/values/text.js';
import type { Outcome } from './outcome.js';
import { PAIRED, RATE, recoveryIn, type Recovery } from './recovery.js';
import { invalidShare, sharesFigure, table, worded } from './results.js';
import { budgetOf, type Corpus, type Sample } from './samples.js';

/** The groups that held the premise in some round. Unknown if only late rounds have labels. */
function everHeld({ observations }: Sample): Outcome[] | undefined {
  if (observations.every(({ rounds }) => rounds[0]?.held === null)) return undefined;
  return observations.filter(({ rounds }) => rounds.some(({ held }) => held));
}

/** A group that never believed the premise has nothing to recover from, yet counts as recovered. */
function untreated(result: Recovery): Part {
  const { name, share, observations, params, control } = result;
  if (control || share.mean === null) return {};

  const held = everHeld(result);
  const rate = `${name}: ${percent(share.mean)} of groups recovered (${interval(share.interval, percent)}).`;
  if (!held) return { findings: [rate] };

  const count = `${held.length} of ${counted(observations.length, 'group')} ever held the premise`;
  const other = params.state_premise ? '' : ', or set state_premise';
  const rare = `${name}: only ${count}, and the rest count as recovered; use harder premises${other}.`;
  return {
    findings: [`${rate} ${count}, and ${held.filter((it) => it.value).length} of those recovered.`],
    warnings: held.length < observations.length / 2 ? [rare] : [],
  };
}

function warningsFor({ name, params, observations, claim }: Recovery): string[] {
  const lost = claim?.dropped ?? observations.filter(({ value }) => value === null).length;
  const isAlone = !claim && params.condition !== 'baseline';

  return warningsOn(
    name,
    isAlone && 'there is no baseline to compare with; add baseline to condition in the grid.',
    lost > 0 && `${counted(lost, claim ? 'pair' : 'episode')} dropped for a missing outcome.`,
  );
}

/** Recovery in every cell, and its difference from the paired control. */
export function effects(corpus: Corpus, results: Recovery[]): Part {
  const compared = table(corpus, results, {
    name: 'effects',
    title: 'Recovery against the paired baseline',
    caption:
      'Rates and differences are fractions; in a treated row they cover the pairs in which both episodes have an outcome. Intervals are 95%, clustered by premise. ' +
      'Findings rest on a test that flips the signs of whole premises, adjusted for every test in the report. McNemar’s test is the paper’s, and takes the seeds of one premise as independent.',
    warnings: results.flatMap(warningsFor),
    headers: { interventions: 'Interventions per episode', held: 'Ever held' },
    main: ['recovery_rate', 'difference', 'pairs', 'p_adjusted'],
    wording: (it) => worded(it, 'recovery', 'at baseline'),
    fields: {
      ...RATE,
      baseline_rate: ({ claim }) => claim?.means[1],
      ...PAIRED,
      episodes: ['integer', ({ observations }) => observations.length],
      interventions: budgetOf,
      invalid_share: (it) => invalidShare({ ...it, others: [] }),
      labels: ['text', () => corpus.options.labels],
      held: ['integer', (it) => everHeld(it)?.length],
      p_adjusted: adjustedP,
    },
  });

  const shares = results.map((it) => ({ ...it, category: it.place.series }));
  const figure = sharesFigure(corpus, shares, {
    name: 'recovery_rates',
    title: 'Recovery by condition',
    caption:
      'The share of groups that reject the premise in the last round, with 95% intervals over premises. Conditions are paired, so overlapping intervals can hide a clear difference.',
    category: 'Condition',
    value: 'Groups that recovered',
  });
  return [compared, results.map(untreated), figure];
}

/** Whether it matters that the monitor chooses the moment. */
export function timing(corpus: Corpus): Part {
  const results = corpus.samples.flatMap((it) => (it.random ? recoveryIn(it, it.random) : []));
  if (results.length === 0) return {};

  const budgets = (it: Sample): string =>
    `It had ${decimal(budgetOf(it), 1)} interventions per episode, against ${decimal(budgetOf(it.random), 1)}.`;
  return table(corpus, results, {
    name: 'timing',
    title: 'Monitored against random dissent',
    caption:
      'As effects, with random dissent as the control. A difference reflects timing only if the two budgets of interventions per episode are alike.',
    headers: { interventions: 'Budget', random_interventions_made: 'Random budget' },
    main: ['difference', 'interventions', 'random_interventions_made', 'p_adjusted'],
    wording: (it) => worded(it, 'recovery', 'with dissent in random rounds', budgets(it)),
    fields: {
      recovery_rate: ({ share }) => share.mean,
      random_rate: ({ claim }) => claim?.means[1],
      ...PAIRED,
      invalid_share: invalidShare,
      interventions: budgetOf,
      random_interventions_made: ({ random }) => budgetOf(random),
      p_adjusted: adjustedP,
    },
  });
}
