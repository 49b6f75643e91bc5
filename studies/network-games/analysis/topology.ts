import { sort } from 'd3-array';
import { pointFigure } from '../../../analysis/charts/figure.js';
import { claiming, type Part } from '../../../analysis/combine.js';
import { contrast, figuresOf, rose } from '../../../analysis/compare.js';
import { stated } from '../../../analysis/verdicts.js';
import { decimal } from '../../../analysis/wording.js';
import { TOPOLOGY_NAMES } from '../../../core/networks/topologies.js';
import { blockedKruskal } from '../../../stats/blocked-permutation.js';
import { kruskalWallis } from '../../../stats/kruskal-wallis.js';
import { mannWhitney } from '../../../stats/mann-whitney.js';
import { tied } from '../../../stats/ties.js';
import { isFixed, omnibus } from './across-cells.js';
import { confoundIn } from './confounds.js';
import { gameTable, warningsOf } from './game-table.js';
import { linksIn, type Sample, type Samples } from './samples.js';
import { blocksOf, seriesOf, shareSeeds, type Series } from './series.js';
import { welfareRows } from './welfare-curves.js';

const isBarbell = ({ params }: Sample): boolean => params.topology === 'barbell';

function ranking(filled: Sample[], text: (sample: Sample) => string): string {
  return sort(filled, ({ mean }) => -Number(mean))
    .map((sample, place, all) => {
      const before = all[place - 1];
      if (!before) return text(sample);
      return `${tied(Number(before.mean), Number(sample.mean)) ? '=' : '>'} ${text(sample)}`;
    })
    .join(' ');
}

/** Beside all four of the paper's topologies, random links are a reference and not a fifth. */
function tested({ samples: all, ...series }: Series) {
  const papers = TOPOLOGY_NAMES.every((it) => all.some(({ params }) => params.topology === it));
  const samples = all.filter(({ params }) => !papers || params.topology !== 'random');
  const filled = samples.filter(({ n }) => n > 0);

  const claim = omnibus(`the effect of the topology in ${series.name}`, filled);
  const weights = filled.map((it) => (isBarbell(it) ? 1 : -1 / (filled.length - 1)));
  const barbell =
    filled.length > 1 && filled.some(isBarbell)
      ? contrast(`the barbell against the other topologies in ${series.name}`, filled, weights)
      : undefined;

  const { blocks, values } = blocksOf(filled);
  const at = filled.findIndex(isBarbell);
  const againstRest = () => mannWhitney(values[at] ?? [], values.toSpliced(at, 1).flat());
  return { ...series, samples, filled, claim, barbell, blocks, values, againstRest };
}
type Tested = ReturnType<typeof tested>;

/** The barbell gets a sentence only if it stands out. */
function barbellFinding({ name, filled, barbell }: Tested): Part {
  // Between two it would repeat the omnibus, and between fixed cells it would count copies as seeds.
  if (!barbell || filled.length <= 2 || filled.filter(isFixed).length > 1) return {};

  const found = `In ${name}, the barbell gave ${rose(barbell) ? 'more' : 'less'} welfare than the other topologies`;
  const confound = confoundIn(filled);
  const wording = { found, notFound: '', figures: figuresOf(barbell), confound };
  const told: Part = (verdictOf) =>
    verdictOf(barbell).holds ? { findings: [stated(verdictOf(barbell), wording)] } : {};
  return [claiming([barbell]), told];
}

export function topology(played: Samples): Part {
  const series = seriesOf(played, ['topology'], { among: (it) => linksIn(it) > 0 });
  const entries = series.map(tested);

  const table = gameTable(entries, {
    name: 'topology',
    title: 'Does it matter where the same links go?',
    caption:
      'Kruskal–Wallis is the paper’s test, and the permutation p shuffles topologies within a seed. Findings rest on the omnibus test, ' +
      'which pairs by seed and is adjusted for every test in the report. The barbell difference is barbell less the mean of the others ' +
      'in the same seed, tested by Mann–Whitney against them pooled and by sign flips. ' +
      'Where a sweep has all four of the paper’s topologies, random links are not tested with them.',
    brevity: { about: 'whether the topology matters', most: 4 },
    headers: { barbell_p: 'Barbell pooled p', barbell_p_blocked: 'Barbell sign-flip p' },
    main: ['kruskal_p', 'ranking', 'barbell_difference', 'p_adjusted'],
    wording: ({ name, filled }) => ({
      found: `In ${name}, the topology changed welfare`,
      notFound: `In ${name}, the topology made no clear difference`,
      figures: shareSeeds(filled)
        ? ranking(filled, ({ topology, mean }) => `${topology} ${decimal(mean)}`)
        : 'the cells have not finished the same seeds, so their means do not rank them',
      confound: confoundIn(filled),
    }),
    fields: {
      n: ['integer', ({ blocks }) => blocks.length],
      kruskal_h: ({ values }) => kruskalWallis(values)?.h,
      kruskal_p: ({ values }) => kruskalWallis(values)?.p,
      p_blocked: ({ blocks }) => blockedKruskal(blocks),
      ranking: ['text', ({ filled }) => ranking(filled, ({ topology }) => topology) || null],
      barbell_difference: ({ barbell }) => barbell?.difference,
      barbell_p: ({ barbell, againstRest }) => (barbell && barbell.n > 1 ? againstRest()?.p : null),
      barbell_p_blocked: ({ barbell }) => barbell?.p,
      omnibus_p: ({ claim }) => claim.p,
    },
  });

  const rows = welfareRows(series, ({ topology }) => ({ category: topology }));
  const figure = pointFigure(rows, {
    name: 'welfare_by_topology',
    title: 'Topologies compared',
    caption:
      'Mean discounted welfare ± 1 SEM over seeds, for the same number of links. Each game has its own scale.',
    warnings: warningsOf(entries),
    category: 'Topology',
    value: 'Discounted welfare',
    independent: true,
  });
  return [table, entries.map(barbellFinding), figure];
}
