import { group, sort, sum } from 'd3-array';
import type { Arm, Observation } from '../../../analysis/arms.js';
import type { AnalysedCell } from '../../../core/cells/cell.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { UnitOf } from '../../../core/study/unit.js';
import { digest } from '../../../core/values/hash.js';
import type { Row } from '../../../core/values/table.js';
import type { Moments } from '../../../stats/moments.js';
import { summarise, type Summary } from '../../../stats/summarise.js';
import type { Params } from '../params.js';
import type { Rulebook, RulebookOf } from '../rulebook.js';
import { couplingMoments, peersOf } from './coupling-moments.js';

/** What is kept of an episode. Its `value` is the discounted welfare. */
export interface Outcome extends Observation {
  value: number;
  /** Each round's welfare. */
  rounds: number[];
  linkRounds: number;
  network: Row;
  /** By the model that the agents ran on. */
  coupling: Map<string, Moments>;
}

/** One cell's episodes, by seed. `n` and `mean` are of all, and the spread is of the distinct ones. */
export interface Sample extends Arm<Outcome>, Summary {
  cell: AnalysedCell<Params>;
  params: Params;
  rulebook: Rulebook;
  /** Its name. A list of pairs that the sweep file did not name goes by a short hash. */
  topology: string;
  distinct: Outcome[];
  /** Whom each agent observed in round 2 of the lowest seed. */
  observed: number[][];
}

export interface Samples {
  axes: string[];
  /** One for each cell, even an empty one. */
  samples: Sample[];
}

function topologyOf({ params, labels }: AnalysedCell<Params>): string {
  const label = String(labels.topology);
  const unnamed = Array.isArray(params.topology) && /^[[#\d]/.test(label);
  return unnamed ? `own #${digest(params.topology, 6)}` : label;
}

/** Reads the sweep once. */
export async function readSamples(
  data: SweepData<Params, null>,
  unitOf: UnitOf,
  rulebookOf: RulebookOf,
): Promise<Samples> {
  const all: Outcome[] = [];
  const networks = new Map<string, { seed: number; observed: number[][] }>();

  for await (const episode of data.episodes('welfare', 'welfare_rounds', 'networks', 'actions')) {
    const { cell, seed } = episode;
    const { welfare = [], welfare_rounds = [], actions = [] } = episode.rows;

    all.push({
      unit: unitOf(episode),
      value: Number(welfare[0]?.discounted_welfare),
      rounds: welfare_rounds.map((row) => Number(row.welfare)),
      linkRounds: sum(welfare_rounds, (row) => Number(row.link_count)),
      network: episode.rows.networks?.[0] ?? {},
      coupling: couplingMoments(actions, welfare_rounds, cell.params, rulebookOf(cell.params)),
    });

    if (seed < (networks.get(cell.id)?.seed ?? Infinity)) {
      const observed = actions.filter(({ round }) => round === 2).map(peersOf);
      networks.set(cell.id, { seed, observed });
    }
  }

  // Resampling then gives the same figures in whatever order the episodes were stored.
  const bySeed = sort(all, ({ unit }) => unit.seed);
  const byCell = group(bySeed, ({ unit }) => unit.cell.id);

  const samples = data.cells.map((cell): Sample => {
    const { id, params } = cell;
    const observations = byCell.get(id) ?? [];
    const distinct = observations.filter(({ unit }) => unit.original === unit.id);
    const { n, mean } = summarise(observations.map(({ value }) => value));
    const { sd, sem } = summarise(distinct.map(({ value }) => value));
    const network = { topology: topologyOf(cell), observed: networks.get(id)?.observed ?? [] };
    const about = { name: id, cell, params, rulebook: rulebookOf(params), ...network };
    return { ...about, observations, distinct, n, mean, sd, sem };
  });
  return { axes: data.axes, samples };
}

export function onRandomLinks({ params }: Sample): boolean {
  return params.topology === 'random' && params.schedule === 'constant' && !params.manager;
}

export function linksIn({ params }: Sample): number {
  return params.links;
}
