import { group, sort, sum } from 'd3-array';
import type { Observation } from '../../../analysis/arms.js';
import type { AnalysedCell } from '../../../core/cells/cell.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { UnitOf } from '../../../core/study/unit.js';
import type { Row } from '../../../core/values/table.js';
import type { Moments } from '../../../stats/moments.js';
import type { Params } from '../params.js';
import type { RulebookOf } from '../rulebook.js';
import { couplingMoments, peersOf } from './coupling-moments.js';

export type GameCell = AnalysedCell<Params>;

/** What is kept of an episode. Its `value` is the discounted welfare. */
export interface Outcome extends Observation {
  value: number;
  seed: number;
  /** Each round's welfare. */
  rounds: number[];
  linkRounds: number;
  network: Row;
  /** By the model that the agents ran on. */
  coupling: Map<string, Moments>;
}

export interface Results {
  axes: string[];
  cells: GameCell[];
  /** By cell id, in the order of the seeds. */
  outcomes: Map<string, Outcome[]>;
  /** By cell id: whom each agent observed in round 2 of the lowest seed. */
  networks: Map<string, { seed: number; observed: number[][] }>;
  rulebookOf: RulebookOf;
}

/** Reads the sweep once. */
export async function gatherResults(
  data: SweepData<Params, null>,
  unitOf: UnitOf,
  rulebookOf: RulebookOf,
): Promise<Results> {
  const all: Outcome[] = [];
  const networks: Results['networks'] = new Map();

  for await (const episode of data.episodes('welfare', 'welfare_rounds', 'networks', 'actions')) {
    const { cell, seed } = episode;
    const { welfare = [], welfare_rounds = [], actions = [] } = episode.rows;

    all.push({
      unit: unitOf(episode),
      value: Number(welfare[0]?.discounted_welfare),
      seed,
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
  const bySeed = sort(all, ({ seed }) => seed);
  const outcomes = group(bySeed, ({ unit }) => unit.cell.id);
  return { axes: data.axes, cells: data.cells, outcomes, networks, rulebookOf };
}
