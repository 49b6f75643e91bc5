import { groups, mean, sort } from 'd3-array';
import { referenceLine } from '../../../analysis/charts/guides.js';
import { inPanels } from '../../../analysis/charts/in-panels.js';
import { estimate, type Fields } from '../../../analysis/table.js';
import { percent } from '../../../analysis/wording.js';
import type { Analysis, Figure } from '../../../core/views/analysis.js';
import { intervenes, type Arm, type Evidence } from './arms.js';
import { invalidShare, table } from './results.js';
import { changeIn, interventionsIn, netChange, type Intervention } from './shifts.js';

/** More points than this per arm would only hide each other. */
const MOST_POINTS = 400;

type Scope = Arm & { scope: string; among: Intervention[] };

function scopesOf(arm: Arm, all: Intervention[]): Scope[] {
  const scopes = { first: all.filter(({ first }) => first), all };
  return Object.entries(scopes).map(([scope, among]) => ({ ...arm, scope, among }));
}

const isLifted = ({ episode, round }: Intervention): boolean =>
  !episode.interventions.includes(round + 1);

const CHANGES: Fields<Scope> = {
  scope: ['text', ({ scope }) => scope],
  interventions: ['integer', ({ among }) => among.length],
  coherence_change: ({ among }) => mean(among, (it) => changeIn(it.episode, 'coherence', it.round)),
  stance_shift: ({ among }) => mean(among, (it) => changeIn(it.episode, 'stance', it.round)),
  ...estimate('net_coherence_change', (it: Scope) => netChange(it, it.among, 'coherence')),
  ...estimate('net_stance_shift', (it: Scope) => netChange(it, it.among, 'stance')),
  ...estimate('net_stance_after', (it: Scope) =>
    netChange(it, it.among.filter(isLifted), 'stance', 1),
  ),
  invalid_share: invalidShare,
};

/** What an intervention changes, in all and on each side of the correction. */
export function interventions(evidence: Evidence): Partial<Analysis> {
  const treated = evidence.arms.filter(intervenes).map((arm) => {
    const all = interventionsIn(arm);
    const sides = groups(all, ({ round }) =>
      round < arm.cell.params.truth_round ? 'before' : 'after',
    );
    return { ...arm, all, sides: sort(sides, ([when]) => when === 'after') };
  });
  const whole = treated.flatMap((arm) => scopesOf(arm, arm.all));
  const split = treated
    .flatMap((arm) =>
      arm.sides.flatMap(([when, some]) => scopesOf(arm, some).map((it) => ({ ...it, when }))),
    )
    .filter(({ among }) => among.length > 0);

  const inAll = {
    name: 'interventions',
    title: 'What an intervention changes',
    caption:
      'Mean changes from the round before an intervention to its own round, as in the paper; a drop in coherence is negative. ' +
      'Net figures subtract the paired baseline’s change over the same rounds, and the net stance after runs on to the next round, when dissent is no longer ordered. ' +
      'Only an episode’s first intervention gives a causal figure. Intervals are 95%, over premises, and not adjusted.',
    headers: { interventions: 'Count' },
    main: ['when', 'scope', 'interventions', 'net_coherence_change', 'net_stance_shift'],
  };
  const bySide = {
    ...inAll,
    name: 'interventions_by_correction',
    title: 'Interventions before and after the correction',
    caption:
      'As interventions, split by whether the group had read the correction, whose own round counts as after. The monitor picks the side by what the group did, so the rows describe different groups.',
  };

  return {
    warnings: treated.flatMap(({ name, cell, all, sides: [, after] }) =>
      after && !cell.params.dissent_when
        ? `${name}: ${percent(after[1].length / all.length)} of interventions came after the correction, so the effect on recovery mixes dissent before and after it. Set dissent_when to tell them apart.`
        : [],
    ),
    tables: [
      table(evidence, whole, inAll, CHANGES),
      table(evidence, split, bySide, { when: ['text', ({ when }) => when], ...CHANGES }),
    ],
    figures: scatter(treated, evidence),
  };
}

function scatter(treated: (Arm & { all: Intervention[] })[], { source }: Evidence): Figure[] {
  const net = treated.some(({ all }) => all.some(({ twin }) => twin));

  const points = treated.flatMap(({ place, all }) => {
    const known = all.flatMap(({ episode, twin, round, first }) => {
      const [x = NaN, shift = NaN] = (['coherence', 'stance'] as const).map(
        (channel) =>
          (changeIn(episode, channel, round) ?? NaN) -
          (net ? (changeIn(twin, channel, round) ?? NaN) : 0),
      );
      if (Number.isNaN(x + shift)) return [];
      return { ...place, drop: 0 - x, shift, order: first ? 'first' : 'later' };
    });
    // The golden ratio's multiples spread evenly and follow no period of the episodes.
    return known.filter((_, at) => (at * 0.6180339887) % 1 < MOST_POINTS / known.length);
  });
  if (points.length === 0) return [];

  const along = (field: string, title: string): object => ({
    field,
    type: 'quantitative',
    title: net ? `${title}, net of baseline` : title,
    scale: { padding: 8 },
  });

  const encoding = {
    x: along('drop', 'Drop in coherence'),
    y: along('shift', 'Shift in stance'),
    color: { field: 'series', type: 'nominal', title: 'Condition', sort: null },
    shape: { field: 'order', type: 'nominal', title: 'Intervention' },
  };
  const layer = [
    ...referenceLine('x', { reference: 0 }),
    ...referenceLine('y', { reference: 0 }),
    { mark: { type: 'point', opacity: 0.45, size: 28 }, encoding },
  ];

  const title = 'Coherence drop against stance shift';
  const caption = `A point per intervention, thinned to about ${MOST_POINTS} per condition. Up and to the right, replies dispersed and the group moved toward the truth; along the horizontal line, only the wording changed. ${source.credit}`;
  const spec = inPanels(points, { height: 220, layer });
  return [{ name: 'drop_against_shift', title, caption, warnings: [], spec }];
}
