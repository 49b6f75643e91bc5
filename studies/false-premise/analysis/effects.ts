import type { Part } from '../../../analysis/combine.js';
import { adjustedP } from '../../../analysis/fields.js';
import { decimal, interval, percent, warningsOn } from '../../../analysis/wording.js';
import { counted } from '../../../core/values/text.js';
import { PAIRED, RATE, recoveryIn, type Recovery } from './recovery.js';
import { invalidShare, sharesFigure, table, worded } from './results.js';
import { budgetOf, type Corpus, type Sample } from './samples.js';

const heldIn = ({ observations }: Sample): number => observations.filter(({ held }) => held).length;

function untreated(result: Recovery): Part {
  const { name, share, observations, params, control } = result;
  if (control || observations.length === 0) return {};

  const count = `${heldIn(result)} of ${counted(observations.length, 'group')} ever held the premise`;
  const other = params.state_premise ? '' : ', or set state_premise';
  const rare = `${name}: only ${count}, and the rest are left out; use harder premises${other}.`;
  const rate =
    share.mean === null
      ? ''
      : `, and ${percent(share.mean)} of those recovered (${interval(share.interval, percent)})`;
  return {
    findings: [`${name}: ${count}${rate}.`],
    warnings: heldIn(result) < observations.length / 2 ? [rare] : [],
  };
}

function warningsFor({ name, params, observations, claim }: Recovery): string[] {
  const lost = claim?.dropped ?? observations.filter(({ value }) => value === null).length;
  const isAlone = !claim && params.condition !== 'baseline';

  return warningsOn(
    name,
    isAlone && 'there is no baseline to compare with; add baseline to condition in the grid.',
    lost > 0 &&
      `${counted(lost, claim ? 'pair' : 'episode')} dropped, for a missing outcome or a premise that was never held.`,
  );
}

/** Recovery in every cell, and its difference from the paired control. */
export function effects(corpus: Corpus, results: Recovery[]): Part {
  const compared = table(corpus, results, {
    name: 'effects',
    title: 'Recovery against the paired baseline',
    caption:
      'Rates and differences are fractions of the groups that ever held the premise; in a treated row they cover the pairs in which both episodes have an outcome. Intervals are 95%, clustered by premise. ' +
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
      held: ['integer', heldIn],
      p_adjusted: adjustedP,
    },
  });

  const shares = results.map((it) => ({ ...it, category: it.place.series }));
  const figure = sharesFigure(corpus, shares, {
    name: 'recovery_rates',
    title: 'Recovery by condition',
    caption:
      'Of the groups that ever held the premise, the share that reject it in the last round, with 95% intervals over premises. Conditions are paired, so overlapping intervals can hide a clear difference.',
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
