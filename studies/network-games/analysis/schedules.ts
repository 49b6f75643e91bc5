import { ALPHA } from '../../../analysis/alpha.js';
import { withoutCopies } from '../../../analysis/arms.js';
import { endsOf, pointFigure } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import { compare, isUneven, rose } from '../../../analysis/compare.js';
import { groupCells } from '../../../analysis/groups.js';
import { counted } from '../../../core/values/text.js';
import { tost } from '../../../stats/tost.js';
import { warningsOf } from './game-table.js';
import { bootstrapOf, pairedEffects, type Effect } from './paired-effects.js';
import { linksIn, type Sample, type Samples } from './samples.js';
import { seriesOf, type Series } from './series.js';

const CONTRASTS = [
  ['front', 'constant'],
  ['back', 'constant'],
  ['front', 'back'],
] as const;

function contrastsIn({ name, labels, columns, samples }: Series, marginInSds: number) {
  const bySchedule = new Map(samples.map((sample) => [sample.params.schedule, sample]));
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
      columns,
      treated: a,
      samples: [a, b],
      claim,
      equivalent: (tost_p ?? 1) < ALPHA && !claim.obstacle && !isUneven(claim),
      labels: { ...labels, contrast: `${treated} − ${control}`, margin, tost_p },
      said: {
        found: `In ${name}, the ${treated} schedule gave ${rose(claim) ? 'more' : 'less'} welfare than ${control}`,
        notFound: `In ${name}, the ${treated} and ${control} schedules showed no clear difference`,
      },
    };
  });
}

function figure(effects: (Effect & { treated: Sample })[], axes: string[]): Part {
  const cells = effects.map(({ treated }) => treated.cell);
  const panels = groupCells({ axes, cells }, { tested: ['schedule', 'links'], always: ['game'] });
  const rows = effects.map((it) => ({
    panel: panels.of(it.treated.cell)?.name ?? '',
    scale: it.treated.params.game,
    category: String(it.labels.contrast),
    series: `${it.treated.params.links} links`,
    value: it.claim.difference,
    ...endsOf(bootstrapOf(it).interval()),
  }));

  return pointFigure(rows, {
    name: 'schedule_effects',
    title: 'Schedules compared',
    caption:
      'The mean difference within a seed, with its 95% bootstrap interval, which is not adjusted. Every schedule spends the same link-rounds. Each game has its own scale.',
    warnings: warningsOf(effects),
    category: 'Schedules',
    value: 'Difference in discounted welfare',
    series: 'Budget',
    independent: true,
    reference: 0,
  });
}

export function schedules(played: Samples, marginInSds: number): Part {
  const series = seriesOf(played, ['schedule'], { among: (it) => linksIn(it) > 0 });
  const effects = series.flatMap((it) => contrastsIn(it, marginInSds));

  const table = pairedEffects(effects, {
    name: 'schedules',
    title: 'Does it matter when the links are shown?',
    caption: `Discounted welfare. A TOST p below 0.05, which is not adjusted, puts the difference within ±${marginInSds} SD of the constant cell.`,
    about: 'the paper’s schedules',
    fields: { contrast: 'text' },
    trailing: { margin: 'number', tost_p: 'number' },
  });
  const equivalent = effects.filter((it) => it.equivalent).length;
  const equivalence = `Schedules were equivalent within ±${marginInSds} SD in ${equivalent} of ${counted(effects.length, 'comparison')} (TOST, each at 0.05).`;
  const findings = equivalent > 0 ? [equivalence] : [];
  return [table, { findings }, () => figure(effects, played.axes)];
}
