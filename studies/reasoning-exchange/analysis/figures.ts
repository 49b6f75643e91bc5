import { cross, extent, groups, sort } from 'd3-array';
import { endsOf, figureOf, pointFigure } from '../../../analysis/charts/figure.js';
import { inPanels } from '../../../analysis/charts/in-panels.js';
import type { Part } from '../../../analysis/combine.js';
import { pick } from '../../../analysis/groups.js';
import { percent } from '../../../analysis/wording.js';
import { TRANSITIONS } from '../transition.js';
import { subjectOf, type Change } from './change.js';
import { READS } from './readers.js';
import type { Entry } from './results.js';

/** Blue and vermilion, which stay apart for colour-blind readers. */
const COLOURS = { fixed: '#0072b2', broken: '#d55e00', kept: '#6b7280' };
const AROUND_ZERO = { category: '', format: '.0%', reference: 0 };

export function changeFigures(overall: Change[], byDomain: Change[]): Part {
  // The judge's panels go below the models'.
  const panels = (changes: Change[]): Change[] =>
    sort(changes, (it) => it.stage === 'judge').filter((it) => it.reader.main && it.pairs.length);
  return [
    transitionsFigure(panels(overall)),
    fixedAndBrokenFigure(panels(byDomain)),
    changeFigure(byDomain.filter(({ stage }) => stage === 'revised')),
  ];
}

function transitionsFigure(overall: Change[]): Part {
  const rows = cross(overall, TRANSITIONS, (change, transition) => {
    const share = change[transition] / change.pairs.length;
    return {
      panel: subjectOf(change),
      before: transition === 'kept_right' || transition === 'broken' ? 'right' : 'wrong',
      after: transition === 'kept_right' || transition === 'fixed' ? 'right' : 'wrong',
      name: transition.replace('_', ' '),
      kind: transition.startsWith('kept') ? 'kept' : transition,
      share,
      count: `${change[transition].toLocaleString('en-US')} (${percent(share)})`,
    };
  });

  const axis = { labelAngle: 0, ticks: false, domain: false, grid: false };
  const encoding = {
    x: { field: 'after', type: 'nominal', title: 'Answer afterwards', axis },
    y: { field: 'before', type: 'nominal', title: 'Initial answer', axis },
  };
  const colours = { domain: Object.keys(COLOURS), range: Object.values(COLOURS) };
  const shades = { type: 'sqrt', domain: [0, 1], range: [0.06, 0.6] };
  const layer = [
    {
      mark: { type: 'rect', stroke: 'white', strokeWidth: 2 },
      encoding: {
        fill: { field: 'kind', type: 'nominal', scale: colours, legend: null },
        fillOpacity: { field: 'share', type: 'quantitative', scale: shades, legend: null },
      },
    },
    { mark: { type: 'text', dy: -9 }, encoding: { text: { field: 'name' } } },
    { mark: { type: 'text', dy: 8, fontWeight: 'bold' }, encoding: { text: { field: 'count' } } },
  ];

  return figureOf(rows, {
    name: 'transition_matrix',
    title: 'What became of each answer',
    caption: 'Answers over all domains, with their share. An invalid answer is wrong.',
    spec: inPanels(rows, { height: 120, encoding, layer }),
  });
}

function fixedAndBrokenFigure(byDomain: Change[]): Part {
  const rows = cross(byDomain, ['fixed', 'broken'] as const, (change, series) => ({
    panel: subjectOf(change),
    category: change.segment ?? 'no domain',
    series,
    value: change[series] / change.pairs.length,
  }));

  return pointFigure(rows, {
    name: 'fixed_and_broken',
    title: 'Fixed against broken',
    caption: "The paper's positive and negative impact. All panels share a scale.",
    value: 'Share of all answers',
    ...AROUND_ZERO,
  });
}

function changeFigure(byDomain: Change[]): Part {
  // While each model has one peer, series go by the kind of exchange, and match across panels.
  const pairings = byDomain.map(({ reader }) => reader).filter(({ source }) => source !== null);
  const named = groups(pairings, ({ model }) => model).some(
    ([, own]) => new Set(own.map(({ labels }) => labels.peer)).size > 1,
  );

  const rows = byDomain.map(({ reader, segment, test }) => ({
    panel: reader.model,
    category: segment ?? 'no domain',
    series: ((named && reader.source) || READS[reader.params.exchange]) + reader.context,
    value: test.difference,
    ...endsOf(test.interval()),
  }));

  return pointFigure(rows, {
    name: 'accuracy_change',
    title: 'The exchange beside its controls',
    caption: 'In percentage points, with 95% intervals by question, which are not adjusted.',
    value: 'Revised less initial accuracy',
    series: 'Reads',
    ...AROUND_ZERO,
  });
}

export function signalsFigure(results: Entry[]): Part {
  const known = results.filter(({ reader, row }) => reader.main && row.auroc !== null);
  const rows = known.map(({ reader, row }) => ({
    panel: reader.name,
    category: String(row.signal).replace('_', ' '),
    series: row.outcome === 'broken' ? 'broken, among right' : 'fixed, among wrong',
    value: Number(row.auroc),
    ...pick(row, ['low', 'high']),
  }));

  return pointFigure(rows, {
    name: 'signal_strength',
    title: 'Do the signals foretell a change?',
    caption: 'With 95% intervals, which are not adjusted. The dashed line is chance.',
    value: 'AUROC',
    series: 'Outcome',
    category: '',
    domain: [0, 1],
    reference: 0.5,
  });
}

export function gatesFigure(results: Entry[]): Part {
  const answering = results.filter(({ reader, row }) => reader.main && row.coverage);
  const rows = answering.map(({ reader, row }) => ({
    panel: reader.name,
    policy: String(row.policy).replace('_', ' '),
    accuracy: Number(row.accuracy),
    calls: row.calls,
    note: row.coverage === 1 ? '' : `answers ${percent(Number(row.coverage))}`,
  }));

  const [lowest = 0, highest = 1] = extent(rows, ({ accuracy }) => accuracy);
  const scale = { domain: [Math.max(0, lowest - 0.04), Math.min(1, highest + 0.04)], nice: false };
  const padded = { zero: false, nice: false, padding: 40 };
  const encoding = {
    x: { field: 'calls', type: 'quantitative', title: 'Calls per answer', scale: padded },
    y: { field: 'accuracy', type: 'quantitative', title: 'Accuracy', scale, axis: { format: '%' } },
  };
  const gate = { field: 'policy', type: 'nominal', title: 'Gate', sort: null };
  // Outlines, since gates that decide alike fall on one spot.
  const mark = { type: 'point', size: 110, filled: false, strokeWidth: 2 };
  const layer = [
    { mark, encoding: { color: gate, shape: gate } },
    { mark: { type: 'text', dy: 16, fontSize: 10 }, encoding: { text: { field: 'note' } } },
  ];

  return figureOf(rows, {
    name: 'gate_tradeoff',
    title: 'Gates: accuracy against cost',
    caption:
      'Up and to the left is better. A gate that abstains is marked with the share that it answers, and its accuracy is over those alone.',
    spec: inPanels(rows, { height: 230, encoding, layer }),
  });
}
