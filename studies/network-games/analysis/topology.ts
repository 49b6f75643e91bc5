import { sort } from 'd3-array';
import { withSem } from '../../../analysis/charts/estimate.js';
import { pointsWithIntervals } from '../../../analysis/charts/points-with-intervals.js';
import { combine } from '../../../analysis/combine.js';
import { contrast, figuresOf, type Comparison } from '../../../analysis/compare.js';
import { stated } from '../../../analysis/verdicts.js';
import { decimal } from '../../../analysis/wording.js';
import { TOPOLOGY_NAMES } from '../../../core/networks/topologies.js';
import type { Draft, Section } from '../../../core/study/claim.js';
import type { Row } from '../../../core/values/table.js';
import { blockedKruskal } from '../../../stats/blocked-permutation.js';
import { kruskalWallis } from '../../../stats/kruskal-wallis.js';
import { mannWhitney } from '../../../stats/mann-whitney.js';
import { tied } from '../../../stats/ties.js';
import { isFixed, omnibus } from './across-cells.js';
import { confoundIn } from './confounds.js';
import type { Results } from './results.js';
import {
  blocksOf,
  hasLinks,
  seriesOf,
  shareSeeds,
  topologyOf,
  valuesOf,
  type Sample,
  type Series,
} from './samples.js';
import { tableSection, warningsOf, type Entry } from './table-section.js';

const isBarbell = ({ cell }: Sample): boolean => cell.params.topology === 'barbell';

function ranking(filled: Sample[], text: (sample: Sample) => string): string {
  return sort(filled, ({ mean }) => -Number(mean))
    .map((sample, place, all) => {
      const before = all[place - 1];
      if (!before) return text(sample);
      return `${tied(Number(before.mean), Number(sample.mean)) ? '=' : '>'} ${text(sample)}`;
    })
    .join(' ');
}

/** The paper's tests, of the samples with finished episodes. */
function papersTests(filled: Sample[], barbell: Comparison | undefined): Row {
  const blocks = blocksOf(filled);
  const values = blocks.map(valuesOf);
  const kruskal = kruskalWallis(values);
  const at = filled.findIndex(isBarbell);
  const pooled = mannWhitney(values[at] ?? [], values.toSpliced(at, 1).flat());

  return {
    n: values.flat().length,
    kruskal_h: kruskal?.h ?? null,
    kruskal_p: kruskal?.p ?? null,
    p_blocked: blockedKruskal(blocks.flat()),
    ranking: ranking(filled, ({ cell }) => topologyOf(cell)) || null,
    barbell_difference: barbell?.difference ?? null,
    barbell_p: barbell && barbell.n > 1 ? (pooled?.p ?? null) : null,
    barbell_p_blocked: barbell?.p ?? null,
  };
}

/** The barbell gets a sentence only if it stands out. */
function barbellFinding(name: string, claim: Comparison, confound: string | undefined): Draft {
  const found = `In ${name}, the barbell gave ${Number(claim.difference) > 0 ? 'more' : 'less'} welfare than the other topologies`;

  return {
    claims: [claim],
    write(verdictOf) {
      const sentence = stated(verdictOf(claim), {
        found,
        notFound: '',
        figures: figuresOf(claim),
        confound,
      });
      return { findings: verdictOf(claim).holds ? [sentence] : [] };
    },
  };
}

/** Beside all four of the paper's topologies, random links are a reference and not a fifth. */
function tested({ name, labels, cells, samples: all }: Series): Entry & { barbell: Section } {
  const papers = TOPOLOGY_NAMES.every((it) => cells.some(({ params }) => params.topology === it));
  const samples = all.filter(({ cell }) => !papers || cell.params.topology !== 'random');
  const filled = samples.filter(({ n }) => n > 0);

  const claim = omnibus(`the effect of the topology in ${name}`, filled);
  const weights = filled.map((it) => (isBarbell(it) ? 1 : -1 / (filled.length - 1)));
  const barbell =
    filled.length > 1 && filled.some(isBarbell)
      ? contrast(`the barbell against the other topologies in ${name}`, filled, weights)
      : undefined;
  // Between two it would repeat the omnibus, and between fixed cells it would count copies as seeds.
  const claimed = barbell && filled.length > 2 && filled.filter(isFixed).length < 2;

  return {
    name,
    samples,
    claim,
    barbell: claimed ? barbellFinding(name, barbell, confoundIn(filled)) : {},
    wording: {
      found: `In ${name}, the topology changed welfare`,
      notFound: `In ${name}, the topology made no clear difference`,
      figures: shareSeeds(filled)
        ? ranking(filled, ({ cell, mean }) => `${topologyOf(cell)} ${decimal(mean)}`)
        : 'the cells have not finished the same seeds, so their means do not rank them',
      confound: confoundIn(filled),
    },
    row: () => ({ ...labels, ...papersTests(filled, barbell), omnibus_p: claim.p }),
  };
}

export function topology(results: Results): Section {
  const { columns, series } = seriesOf(results, ['topology'], { among: hasLinks });
  if (series.length === 0) return {};

  const entries = series.map(tested);
  const table = tableSection(
    {
      name: 'topology',
      title: 'Does it matter where the same links go?',
      caption:
        'Kruskal–Wallis is the paper’s test, and the permutation p shuffles topologies within a seed. Findings rest on the omnibus test, ' +
        'which pairs by seed and is adjusted for every test in the report. The barbell difference is barbell less the mean of the others ' +
        'in the same seed, tested by Mann–Whitney against them pooled and by sign flips. ' +
        'Where a sweep has all four of the paper’s topologies, random links are not tested with them.',

      findings: { about: 'whether the topology matters', most: 4 },
      headers: { barbell_p: 'Barbell pooled p', barbell_p_blocked: 'Barbell sign-flip p' },
      main: ['kruskal_p', 'ranking', 'barbell_difference', 'p_adjusted'],
      columns: { ...columns, n: 'integer', ranking: 'text' },
    },
    entries,
  );

  const points = series.flatMap(({ name, samples }) =>
    samples.map(({ cell, ...sample }) => {
      return {
        panel: name,
        scale: cell.params.game,
        category: topologyOf(cell),
        ...withSem(sample),
      };
    }),
  );
  const figure = {
    name: 'welfare_by_topology',
    title: 'Topologies compared',
    caption:
      'Mean discounted welfare ± 1 SEM over seeds, for the same number of links. Each game has its own scale.',
    warnings: warningsOf(entries),
    spec: pointsWithIntervals(points, {
      category: 'Topology',
      value: 'Discounted welfare',
      independent: true,
    }),
  };
  return combine([table, ...entries.map(({ barbell }) => barbell), { figures: [figure] }]);
}
