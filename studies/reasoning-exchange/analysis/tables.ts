export interface Outline {
  title: string;
  caption: string;
  /** Names between spaces. The reader's labels go in place of `…`. */
  columns: string;
  /** Those that LaTeX keeps. */
  main: string;
  /** Beyond this many sentences, only the clearest results get one. */
  most?: number;
}

const TEST = 'difference low high mcnemar_p p_blocked invalid_share';
const ADDED = 'p_adjusted peer_invalid reasked cut refused adopted';

function impact(split: string, over: string, caption: string): Outline {
  const title = `Answers fixed and broken, ${over}`;
  const columns = `${split} … stage n accuracy_before accuracy_after fixed broken ${TEST} kept_right kept_wrong positive_impact negative_impact fix_rate break_rate ${ADDED}`;
  const main = 'stage n accuracy_before accuracy_after fixed broken p_adjusted';
  return { title, caption, columns, main, most: split ? 3 : 12 };
}

function controls(split: string, over: string, caption: string): Outline {
  const title = `Effects net of their controls, ${over}`;
  const columns = `${split} … stage control n accuracy_control accuracy ${TEST} ${ADDED}`;
  const main = 'stage control n difference low high p_adjusted';
  return { title, caption, columns, main, most: split ? 3 : 6 };
}

export const TABLES = {
  impact: impact(
    'domain',
    'by domain',
    'Each model’s accuracy before and after the exchange; an unreadable answer is wrong. In the stage judge, the peer is the judge, set against that model. The adjusted p flips whole questions and allows for every test in the report.',
  ),
  impact_overall: impact(
    '',
    'over all domains',
    'As the table by domain. Positive and negative impact are shares of all n answers, as in the paper; the fix rate is the share of wrong answers fixed, and the break rate of right ones broken. McNemar’s p treats repeats of a question as independent, so no finding rests on it. The invalid share also counts an answer whose peer gave nothing readable. The stage gated is what stood after a live gate, less abstentions.',
  ),
  impact_severity: impact('severity', 'by severity', 'It has rows if questions have a severity.'),
  impact_valid: impact(
    'domain',
    'among readable answers',
    'A gain that vanishes among pairs of readable answers came from the format of the replies.',
  ),
  states: impact(
    'state',
    'by the monitor’s state',
    'Initial answers conflict when they differ, and otherwise agree or complement each other by the distance of their reasonings, which needs an embedder. Any second draw moves accuracy within a state, so nothing is claimed here.',
  ),
  controls: controls(
    'domain',
    'by domain',
    'A second draw alone fixes some answers, so each revision is set against that of the same initial answer under a control. The judge is set against the model’s revised answer.',
  ),
  controls_overall: controls('', 'over all domains', 'As the table by domain.'),
  states_controls: controls(
    'state',
    'by the monitor’s state',
    'Both sides revise the same initial answers, so this is the peer’s effect in that state.',
  ),
  net_value: {
    title: 'What review is worth',
    caption:
      'The value of the answers fixed, less the cost of those broken and of the calls spent on review, by the options value, cost and review_cost (1, 1 and 0 unless set). The interval is that of the value per answer. The verdict is review or keep where the test shows an effect, and else unclear or withheld.',
    columns:
      'domain … n fixed broken review_calls net_value per_answer low high p_blocked verdict invalid_share p_adjusted',
    main: 'n per_answer low high verdict p_adjusted',
    most: 6,
  },
  routing: {
    title: 'Routing table for a live gate',
    caption:
      'A rule to try, not a finding: it reviews wherever the net value is above 0, however slightly. Export it, and give it to a sweep on new questions as routing: { file: PATH } with gate: routing. For the gain to expect, see the policy routing in the table of gates, which is scored on held-out questions.',
    columns: 'domain exchange … review n net_value',
    main: 'review n net_value',
  },
  gates: {
    title: 'Gates: accuracy against cost',
    caption:
      'Shadow rows are scored from episodes in which every answer was revised; live rows ran behind that gate. Accuracy and gain leave abstentions out, so read them with coverage. Calls are all that one answer needs, re-asks included. Routing is learned per domain on other folds of the questions.',
    columns:
      '… mode policy n coverage accuracy gain low high p_blocked fixed broken reviewed calls tokens net_value invalid_share',
    main: 'mode policy coverage accuracy gain low high calls',
  },
  gate_advantage: {
    title: 'Whether a gate beats reviewing all answers or none',
    caption:
      'Net value per answer, less that of the better of always and never, for gates that answer every question. That control is picked for doing well, so only a gain over it is tested.',
    columns: '… policy control difference low high p_blocked p_adjusted',
    main: 'policy control difference low high p_adjusted',
  },
  signal_auroc: {
    title: 'How well each signal foretells a change',
    caption:
      'AUROC for broken among initially right answers, and for fixed among initially wrong ones; 0.5 is chance. Of the n answers that have the signal, the events changed. The interval resamples whole questions. A signal that foretells both outcomes shows that an answer will move, not which way.',
    columns:
      '… outcome signal n events auroc low high auroc_disagreement invalid_share p p_adjusted',
    main: 'outcome signal n events auroc low high p_adjusted',
  },
  weight_sensitivity: {
    title: 'AUROC of the support score under other weights',
    caption:
      'The stored ratings, scored again. It shows how much the weights matter; the best row was picked after the fact, so test it on new questions before relying on it.',
    columns: '… outcome lambda_1 lambda_2 lambda_3 low_score low_margin',
    main: 'lambda_1 lambda_2 lambda_3 low_score low_margin',
  },
  calibration: {
    title: 'The change in calibration',
    caption:
      'Over the n answers that were readable and stated a confidence both times. Overconfidence is confidence less accuracy, and the Brier score is its mean square; 0 is best for both. The expected calibration error (ece), over 10 bins, grows with noise and is not tested.',
    columns: '… measure n before after difference low high p_blocked p_adjusted',
    main: 'measure n before after low high p_adjusted',
    most: 2,
  },
} satisfies Record<string, Outline>;
