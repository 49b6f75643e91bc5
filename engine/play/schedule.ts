import { groups, max, rollup, sum } from 'd3-array';
import { pendingEpisodes } from '../../adapters/postgres/episodes.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { splitModelName } from '../../core/calls/model.js';
import type { Cell } from '../../core/cells/cell.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { fitted } from '../../core/study/fitted.js';
import type { ModelUse } from '../../core/study/rules.js';
import type { Definition } from '../../core/sweep/definition.js';
import { findStudy, type Context } from '../context.js';
import { takeDueLook } from '../stopping/look.js';

/** A round ends with its slowest call, so it takes this many calls on hand per slot to fill them all. */
const CALLS_PER_SLOT = 3;
/** Beyond that, so many more episodes, or as few as have so many calls. A crowd's prompts fill the memory. */
const SPARE = { episodes: 4, calls: 100 };
/** The ids of the running episodes travel in one Temporal payload. */
const MOST = 20_000;
/** For rule-based agents, only enough to batch the writes. */
const WITHOUT_CALLS = 32;

/** Cells that call the same endpoints. Each queue has its own window, so no endpoint waits for another. */
interface Queue {
  /** Null when these are all of the sweep's cells. */
  cells: string[] | null;
  /** How many of its episodes run at once. */
  window: number;
  /** No earlier episode is pending. */
  from: number;
}

const endpointOf = ({ model }: ModelUse): string => splitModelName(model).endpoint;

/** A resume or an extension gives a new definition, and so queues that start from the top. */
const queuesByDefinition = new WeakMap<Definition, Queue[]>();

/** How many episodes that use models in these ways have to run at once to keep their endpoints full. */
function windowFor({ endpoints }: Context, uses: ModelUse[]): number {
  // Per endpoint, the calls that a running episode has on hand, on average.
  const onHand = rollup(
    uses,
    (group) => sum(group, (use) => use.atOnce * use.calls) / sum(uses, (use) => use.calls),
    endpointOf,
  );
  const episodes = max(onHand, ([name, calls]) => (endpoints.get(name)?.concurrency ?? 1) / calls);
  if (episodes === undefined) return WITHOUT_CALLS;

  const spare = Math.min(SPARE.episodes, Math.ceil(SPARE.calls / sum(onHand.values())));
  return spare + Math.ceil(CALLS_PER_SLOT * episodes);
}

function queuesOf(context: Context, sweep: SweepRow, definition: Definition): Queue[] {
  const found = findStudy(context, sweep);
  const study = found && fitted(found, definition.notes);
  const [item = null] = definition.items.values();
  const usesOf = (cell: Cell): ModelUse[] =>
    withLaterParams([cell])
      .flatMap(({ params }) => (study?.version === sweep.version ? study.models(params, item) : []))
      .filter(({ calls }) => calls > 0);

  const byEndpoints = groups(
    [...definition.cells.values()].map((cell) => ({ id: cell.id, uses: usesOf(cell) })),
    ({ uses }) => [...new Set(uses.map(endpointOf))].sort().join(),
  );

  return byEndpoints.map(([, cells]) => {
    const uses = cells.flatMap((cell) => cell.uses);
    return {
      cells: byEndpoints.length > 1 ? cells.map(({ id }) => id) : null,
      window: Math.min(windowFor(context, uses), Math.ceil(MOST / byEndpoints.length)),
      from: 0,
    };
  });
}

/** The first pending episodes of each of the sweep's queues. */
async function windowOf(context: Context, sweep: SweepRow): Promise<number[]> {
  const definition = await context.definitionOf(sweep);
  const queues = queuesByDefinition.get(definition) ?? queuesOf(context, sweep, definition);
  queuesByDefinition.set(definition, queues);

  const windows = queues.map(async (queue) => {
    const episodes = await pendingEpisodes(context.db, sweep.id, queue.window, queue);
    queue.from = episodes[0] ?? Number.MAX_SAFE_INTEGER;
    return episodes;
  });
  return (await Promise.all(windows)).flat();
}

/** The episodes that should be running now. None when the sweep has ended, is paused or is gone. */
export async function nextEpisodes(context: Context, creation: string): Promise<number[]> {
  const sweep = await findSweep(context.db, 'creation', creation);
  if (!sweep || sweep.paused) return [];

  const window = await windowOf(context, sweep);
  if (window.length > 0) return window;

  const looked = await takeDueLook(context, creation);
  return looked && !looked.paused ? windowOf(context, looked) : [];
}
