import { cross, mean } from 'd3-array';
import { guideAt } from '../../../analysis/charts/channels.js';
import { figureOf } from '../../../analysis/charts/figure.js';
import { inPanels } from '../../../analysis/charts/in-panels.js';
import type { Part } from '../../../analysis/combine.js';
import { estimate, type Fields } from '../../../analysis/fields.js';
import type { Layout } from '../../../analysis/table.js';
import { percent } from '../../../analysis/wording.js';
import { invalidShare, table } from './results.js';
import { intervenes, type Corpus, type Sample } from './samples.js';
import { changeIn, interventionsIn, netChange, type Intervention } from './shifts.js';

/** More points than this per condition would only hide each other. */
const MOST_POINTS = 400;

type Scope = Sample & { scope: string; among: Intervention[] };

function scopesOf(sample: Sample, all: Intervention[]): Scope[] {
  const scopes = { first: all.filter(({ first }) => first), all };
  return Object.entries(scopes).map(([scope, among]) => ({ ...sample, scope, among }));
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
export function interventions(corpus: Corpus): Part {
  const treated = corpus.samples.filter(intervenes).map((sample) => {
    const all = interventionsIn(sample);
    const before = all.filter(({ round }) => round < sample.params.truth_round);
    const after = all.filter(({ round }) => round >= sample.params.truth_round);
    return { ...sample, all, sides: { before, after } };
  });
  const whole = treated.flatMap((it) => scopesOf(it, it.all));
  const split = cross(treated, ['before', 'after'] as const, (it, when) =>
    scopesOf({ ...it, labels: { ...it.labels, when } }, it.sides[when]),
  ).flatMap((scopes) => scopes.filter(({ among }) => among.length > 0));

  const inAll = {
    name: 'interventions',
    title: 'What an intervention changes',
    caption:
      'Mean changes from the round before an intervention to its own round, as in the paper; a drop in coherence is negative. ' +
      'Net figures subtract the paired baseline’s change over the same rounds, and the net stance after runs on to the next round, when dissent is no longer ordered. ' +
      'Only an episode’s first intervention gives a causal figure. Intervals are 95%, over premises, and not adjusted.',
    headers: { interventions: 'Count' },
    main: ['when', 'scope', 'interventions', 'net_coherence_change', 'net_stance_shift'],
    fields: CHANGES,
  };
  const bySide: Layout<Scope> = {
    ...inAll,
    name: 'interventions_by_correction',
    title: 'Interventions before and after the correction',
    caption:
      'As interventions, split by whether the group had read the correction, whose own round counts as after. The monitor picks the side by what the group did, so the rows describe different groups.',
    fields: { when: 'text', ...CHANGES },
  };

  const warnings = treated.flatMap(({ name, params, all, sides: { before, after } }) =>
    before.length > 0 && after.length > 0 && !params.dissent_when
      ? `${name}: ${percent(after.length / all.length)} of interventions came after the correction, so the effect on recovery mixes dissent before and after it. Set dissent_when to tell them apart.`
      : [],
  );
  const tables = [table(corpus, whole, inAll), table(corpus, split, bySide)];
  return [tables, scatter(treated, corpus), { warnings }];
}

function scatter(treated: (Sample & { all: Intervention[] })[], { source }: Corpus): Part {
  const net = treated.some(({ all }) => all.some(({ twin }) => twin));

  const drawn = treated.flatMap(({ place, all }) => {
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
  const mark = { type: 'point', opacity: 0.45, size: 28 };
  const layer = [guideAt('x', 0), guideAt('y', 0), { mark, encoding }];

  return figureOf(drawn, {
    name: 'drop_against_shift',
    title: 'Coherence drop against stance shift',
    caption: `A point per intervention, thinned to about ${MOST_POINTS} per condition. Up and to the right, replies dispersed and the group moved toward the truth; along the horizontal line, only the wording changed. ${source.credit}`,
    spec: inPanels(drawn, { height: 220, layer }),
  });
}
