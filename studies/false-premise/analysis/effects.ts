import { combine } from '../../../analysis/combine.js';
import { estimate } from '../../../analysis/table.js';
import { decimal, interval, percent } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import { counted } from '../../../core/values/text.js';
import { budgetOf, is, type Arm, type Evidence } from './arms.js';
import { controlRate, PAIRED, recoveryIn, type Recovery } from './recovery.js';
import { invalidShare, sharesFigure, tested, worded } from './results.js';

/** The groups that held the premise in some round. Unknown if only late rounds have labels. */
function everHeld({ episodes }: Arm): Arm['episodes'] | undefined {
  if (episodes.every(({ rounds }) => rounds[0]?.held === null)) return undefined;
  return episodes.filter(({ rounds }) => rounds.some(({ held }) => held));
}

/** A group that never believed the premise has nothing to recover from, yet counts as recovered. */
function untreated(result: Recovery): Section {
  const { name, share, episodes } = result;
  if (share.mean === null) return {};

  const held = everHeld(result);
  const rate = `${name}: ${percent(share.mean)} of groups recovered (${interval(share.interval, percent)}).`;
  if (!held) return { findings: [rate] };

  const count = `${held.length} of ${counted(episodes.length, 'group')} ever held the premise`;
  const other = result.cell.params.state_premise ? '' : ', or set state_premise';
  const rare = `${name}: only ${count}, and the rest count as recovered; use harder premises${other}.`;
  return {
    findings: [
      `${rate} ${count}, and ${held.filter((it) => it.recovered).length} of those recovered.`,
    ],
    warnings: held.length < episodes.length / 2 ? [rare] : [],
  };
}

function warningsFor(result: Recovery): string[] {
  const { name, episodes, comparison } = result;
  const lost = comparison?.dropped ?? episodes.filter(({ recovered }) => recovered === null).length;

  return [
    !comparison &&
      !is(result, 'baseline') &&
      'there is no baseline to compare with; add baseline to condition in the grid.',
    lost > 0 && `${counted(lost, comparison ? 'pair' : 'episode')} dropped for a missing outcome.`,
  ].flatMap((warning) => (warning ? `${name}: ${warning}` : []));
}

/** Recovery in every arm, and its difference from the paired baseline. */
export function effects(evidence: Evidence, results: Recovery[]): Section {
  const about = {
    name: 'effects',
    title: 'Recovery against the paired baseline',
    caption:
      'Rates and differences are fractions; in a treated row they cover the pairs in which both episodes have an outcome. Intervals are 95%, clustered by premise. ' +
      'Findings rest on a test that flips the signs of whole premises, adjusted for every test in the report. McNemar’s test is the paper’s, and takes the seeds of one premise as independent.',
    warnings: results.flatMap(warningsFor),
    headers: { interventions: 'Interventions per episode', held: 'Ever held' },
    main: ['recovery_rate', 'difference', 'pairs', 'p_adjusted'],
  };
  const compared = tested(
    evidence,
    results,
    about,
    {
      ...estimate<Recovery>('recovery_rate', ({ share }) => share),
      baseline_rate: controlRate,
      ...PAIRED,
      episodes: ['integer', ({ episodes }) => episodes.length],
      interventions: budgetOf,
      invalid_share: (it) => invalidShare({ ...it, others: [] }),
      labels: ['text', () => evidence.options.labels],
      held: ['integer', (it) => everHeld(it)?.length],
    },
    ({ name }, ...test) => worded(`${name}: recovery`, 'at baseline', ...test),
  );

  const shares = results.map((it) => ({ ...it, category: it.place.series }));
  const figure = sharesFigure(evidence, shares, {
    name: 'recovery_rates',
    title: 'Recovery by condition',
    caption:
      'The share of groups that reject the premise in the last round, with 95% intervals over premises. Conditions are paired, so overlapping intervals can hide a clear difference.',
    category: 'Condition',
    value: 'Groups that recovered',
  });
  return combine([
    compared,
    ...results.filter((it) => !it.baseline).map(untreated),
    { figures: [figure] },
  ]);
}

/** Whether it matters that the monitor chooses the moment. */
export function timing(evidence: Evidence): Section {
  const results = evidence.arms.flatMap((arm) => (arm.random ? recoveryIn(arm, arm.random) : []));
  if (results.length === 0) return {};

  const about = {
    name: 'timing',
    title: 'Monitored against random dissent',
    caption:
      'As effects, with random dissent as the control. A difference reflects timing only if the two budgets of interventions per episode are alike.',
    headers: { interventions: 'Budget', random_interventions_made: 'Random budget' },
    main: ['difference', 'interventions', 'random_interventions_made', 'p_adjusted'],
  };
  return tested(
    evidence,
    results,
    about,
    {
      recovery_rate: ({ share }) => share.mean,
      random_rate: controlRate,
      ...PAIRED,
      invalid_share: invalidShare,
      interventions: budgetOf,
      random_interventions_made: ({ random }) => budgetOf(random),
    },
    (it, ...test) =>
      `${worded(`${it.name}: recovery`, 'with dissent in random rounds', ...test)} ` +
      `It had ${decimal(budgetOf(it), 1)} interventions per episode, against ${decimal(budgetOf(it.random), 1)}.`,
  );
}
