// The episodes that one is to be read beside: its control, its parent and its branches.
import { range } from 'd3-array';
import { childrenOf, type SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Cell } from '../../core/cells/cell.js';
import { episodeOf, type Episode } from '../../core/episode/episode.js';
import { branchId, branchOf, cellsByParent } from '../../core/fork/branches.js';
import type { Describe } from '../../core/fork/describe.js';
import { parentKey, type ForkDesign, type Parent } from '../../core/fork/parent.js';
import { treatmentOf } from '../../core/fork/treatment.js';
import type { Study } from '../../core/study/study.js';
import { canonical } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import type { EpisodeView, Family } from '../../core/views/episode.js';
import { studyOf, type Context, type EpisodeSetting } from '../context.js';
import { comparedAxes, labelledCells } from './cells.js';

const LISTED_BRANCHES = 20;

function sameBut(keys: string[], a: unknown, b: unknown): boolean {
  const rest = (values: unknown): string =>
    canonical(
      Object.fromEntries(
        Object.entries(isRecord(values) ? values : {}).filter(([key]) => !keys.includes(key)),
      ),
    );
  return rest(a) === rest(b);
}

/** The cell that the study names as the control, or else one that differs from it to no effect. */
function controlCell(study: Study, cells: Cell[], params: unknown): Cell | undefined {
  const changes = study.control?.(params);
  if (!changes || !isRecord(params)) return undefined;

  const wanted = { ...params, ...changes };
  const exact = cells.find((cell) => sameBut([], cell.params, wanted));
  const inert = study.inert?.(wanted) ?? [];
  if (exact || sameBut(inert, params, wanted)) return exact;

  const alike = cells.filter((cell) => sameBut(inert, cell.params, wanted));
  const effective = Object.keys(changes).filter((key) => !inert.includes(key));
  return alike.find((cell) => sameBut(effective, cell.params, params)) ?? alike[0];
}

/** The cell with the first value of the one axis that is compared, which is the contrasts' control. */
async function firstOnAxis(
  context: Context,
  sweep: SweepRow,
  id: string,
): Promise<Cell | undefined> {
  const [axis, another] = await comparedAxes(context, sweep);
  if (axis === undefined || another !== undefined) return undefined;

  const { cells } = await labelledCells(context, sweep);
  const own = cells.find((cell) => cell.id === id);
  return cells.find(({ labels }) => sameBut([axis], labels, own?.labels));
}

async function controlOf(
  context: Context,
  sweep: SweepRow,
  cell: Cell,
  episode: Episode,
): Promise<string | undefined> {
  const definition = await context.definitionOf(sweep);
  const cells = [...definition.cells.values()];

  const branch = branchOf(definition, episode.id);
  if (branch) {
    const control = cells.find(
      (other) => other.fork?.cell === branch.parent.cell && treatmentOf(other)?.arm === 'control',
    );
    return control && branchId(control, branch);
  }

  const study = studyOf(context, sweep);
  const control = study.control
    ? controlCell(study, cells, episode.params)
    : await firstOnAxis(context, sweep, cell.id);
  return control && episodeOf(control, episode.item, episode.seed).id;
}

function familyOf(
  sweep: string,
  cells: Iterable<Cell>,
  fork: ForkDesign,
  parent: Parent,
  describe: Describe,
): Family {
  const numbers = range(1, Math.min(fork.branches, LISTED_BRANCHES) + 1);
  const arms = cellsByParent(cells)(parent).flatMap((cell) => {
    const treatment = treatmentOf(cell);
    return treatment ? [{ cell, treatment }] : [];
  });
  const treated = arms.find(({ treatment }) => treatment.arm === 'treated');

  return {
    sweep,
    parent: { sweep: fork.sweep, episode: parent.episode },
    treatment: treated ? describe(treated.treatment) : null,
    branches: fork.branches,
    arms: arms.map(({ cell, treatment: { arm, round } }) => ({
      arm,
      round,
      episodes: numbers.map((number) => branchId(cell, { parent, number })),
    })),
  };
}

async function forksOf(
  context: Context,
  sweep: SweepRow,
  episode: string,
  describe: Describe,
): Promise<Family[]> {
  const families: Family[] = [];

  for (const child of await childrenOf(context.db, sweep.name)) {
    if (child.kind !== 'fork') continue;

    const { cells, fork } = await context.definitionOf(child);
    const parent = fork?.parents.get(parentKey({ episode }));
    if (fork && parent) families.push(familyOf(child.name, cells.values(), fork, parent, describe));
  }
  return families;
}

export async function relativesOf(
  context: Context,
  sweep: SweepRow,
  { cell, episode }: EpisodeSetting,
  describe: Describe,
): Promise<Pick<EpisodeView, 'control' | 'origin' | 'forks'>> {
  const definition = await context.definitionOf(sweep);
  const { cells, fork } = definition;
  const branch = branchOf(definition, episode.id);
  const control = await controlOf(context, sweep, cell, episode);
  const forks = await forksOf(context, sweep, episode.id, describe);

  return {
    control: control === undefined || control === episode.id ? null : control,
    ...(fork &&
      branch && { origin: familyOf(sweep.name, cells.values(), fork, branch.parent, describe) }),
    ...(forks.length > 0 && { forks }),
  };
}
