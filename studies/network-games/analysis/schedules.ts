import { ALPHA } from '../../../analysis/alpha.js';
import { withoutCopies } from '../../../analysis/arms.js';
import { endsOf } from '../../../analysis/charts/estimate.js';
import { pointsWithIntervals } from '../../../analysis/charts/points-with-intervals.js';
import { combine } from '../../../analysis/combine.js';
import { compare } from '../../../analysis/compare.js';
import { groupCells } from '../../../analysis/groups.js';
import type { Section } from '../../../core/study/claim.js';
import { counted } from '../../../core/values/text.js';
import type { Figure } from '../../../core/views/analysis.js';
import { tost } from '../../../stats/tost.js';
import { bootstrapOf, pairedEffects, type Effect } from './paired-effects.js';
import type { GameCell, Results } from './results.js';
import { hasLinks, seriesOf, type Series } from './samples.js';
import { warningsOf } from './table-section.js';

const CONTRASTS = [
  ['front', 'constant'],
  ['back', 'constant'],
  ['front', 'back'],
] as const;

interface Contrast extends Effect {
  cell: GameCell;
  equivalent: boolean;
}

function contrastsIn({ name, labels, samples }: Series, marginInSds: number): Contrast[] {
  const bySchedule = new Map(samples.map((sample) => [sample.cell.params.schedule, sample]));
  const sd = bySchedule.get('constant')?.sd ?? null;
  const margin = sd === null ? null : marginInSds * sd;

  return CONTRASTS.flatMap(([treated, control]) => {
    const [a, b] = [bySchedule.get(treated), bySchedule.get(control)];
    if (!a || !b) return [];

    const claim = compare(`the ${treated} schedule against ${control} in ${name}`, a, b);
    const pairs = withoutCopies(claim.pairs).map(({ values: [x = 0, y = 0] }) => [x, y] as const);
    const tost_p = tost(pairs, margin ?? 0)?.p ?? null;

    return {
      name,
      cell: a.cell,
      samples: [a, b],
      claim,
      equivalent: (tost_p ?? 1) < ALPHA && !claim.obstacle && !claim.unhealthy,
      labels: { ...labels, contrast: `${treated} − ${control}` },
      trailing: { margin, tost_p },
      wording: {
        more: `In ${name}, the ${treated} schedule gave more welfare than ${control}`,
        less: `In ${name}, the ${treated} schedule gave less welfare than ${control}`,
        notFound: `In ${name}, the ${treated} and ${control} schedules showed no clear difference`,
      },
    };
  });
}

function figure(effects: Contrast[], axes: string[]): Figure {
  const panels = groupCells(
    { axes, cells: effects.map(({ cell }) => cell) },
    { tested: ['schedule', 'links'], always: ['game'] },
  );
  const points = effects.map(({ cell, labels, claim }) => ({
    panel: panels.of(cell)?.name ?? '',
    scale: cell.params.game,
    category: String(labels.contrast),
    series: `${cell.params.links} links`,
    value: claim.difference,
    ...endsOf(bootstrapOf(claim).interval()),
  }));

  return {
    name: 'schedule_effects',
    title: 'Schedules compared',
    caption:
      'The mean difference within a seed, with its 95% bootstrap interval, which is not adjusted. Every schedule spends the same link-rounds. Each game has its own scale.',
    warnings: warningsOf(effects),
    spec: pointsWithIntervals(points, {
      category: 'Schedules',
      value: 'Difference in discounted welfare',
      series: 'Budget',
      independent: true,
      reference: 0,
    }),
  };
}

export function schedules(results: Results, marginInSds: number): Section {
  const { columns, series } = seriesOf(results, ['schedule'], { among: hasLinks });
  const effects = series.flatMap((it) => contrastsIn(it, marginInSds));
  if (effects.length === 0) return {};

  const table = {
    name: 'schedules',
    title: 'Does it matter when the links are shown?',
    caption: `Discounted welfare. A TOST p below 0.05, which is not adjusted, puts the difference within ±${marginInSds} SD of the constant cell.`,
    columns: { ...columns, contrast: 'text' as const },
  };
  const equivalent = effects.filter((it) => it.equivalent).length;
  const equivalence = `Schedules were equivalent within ±${marginInSds} SD in ${equivalent} of ${counted(effects.length, 'comparison')} (TOST, each at 0.05).`;

  return combine([
    pairedEffects(effects, 'the paper’s schedules', table),
    { findings: equivalent > 0 ? [equivalence] : [] },
    { claims: [], write: () => ({ figures: [figure(effects, results.axes)] }) },
  ]);
}
