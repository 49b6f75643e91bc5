import { groups, max, rollups, sum } from 'd3-array';
import { pendingEpisodes } from '../../adapters/postgres/episodes.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { splitModelName } from '../../core/calls/model.js';
import type { Cell } from '../../core/cells/cell.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { usesOfCell } from '../../core/fork/seats.js';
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

export interface Next {
  episodes: number[];
  /** How many calls one of them is expected to make. */
  calls: number;
}

export const NOTHING: Next = { episodes: [], calls: 0 };

/** Cells that call the same endpoints. Each queue has its own window, so no endpoint waits for another. */
interface Queue {
  /** Null when these are all of the sweep's cells. */
  cells: string[] | null;
  /** How many calls one of its episodes makes, on average. */
  calls: number;
  /** How many of its episodes run at once, if `ahead` calls are to be on hand for each slot. */
  window(ahead: number): number;
  /** No earlier episode is pending. */
  from: number;
}

const endpointOf = ({ model }: ModelUse): string => splitModelName(model).endpoint;

/** A resume or an extension gives a new definition, and so queues that start from the top. */
const queuesByDefinition = new WeakMap<Definition, Queue[]>();

/** How many episodes have to run at once to keep their endpoints full, if `cells` of them have these uses. */
function windowFor({ endpoints }: Context, uses: ModelUse[], cells: number): Queue['window'] {
  const loads = rollups(
    uses,
    (group) => ({
      /** The calls that a running episode has on hand, on average. */
      onHand: sum(group, (use) => use.atOnce * use.calls) / sum(uses, (use) => use.calls),
      inAll: sum(group, (use) => use.calls) / cells,
    }),
    endpointOf,
  );
  const onHandInAll = sum(loads, ([, { onHand }]) => onHand);
  const spare = Math.min(SPARE.episodes, Math.ceil(SPARE.calls / onHandInAll));

  return (ahead) => {
    const episodes = max(loads, ([name, { onHand, inAll }]) => {
      const slots = endpoints.get(name)?.concurrency ?? 1;
      return slots * Math.max(CALLS_PER_SLOT / onHand, ahead / inAll);
    });
    if (episodes === undefined) return WITHOUT_CALLS * Math.max(ahead, 1);
    return spare + Math.ceil(episodes);
  };
}

function queuesOf(context: Context, sweep: SweepRow, definition: Definition): Queue[] {
  const found = findStudy(context, sweep);
  const study = found && fitted(found, definition.notes);
  const [item = null] = definition.items.values();
  const usesOf = (cell: Cell): ModelUse[] =>
    withLaterParams([cell])
      .flatMap((later) => (study?.version === sweep.version ? usesOfCell(study, later, item) : []))
      .filter(({ calls }) => calls > 0);

  const byEndpoints = groups(
    [...definition.cells.values()].map((cell) => ({ id: cell.id, uses: usesOf(cell) })),
    ({ uses }) => [...new Set(uses.map(endpointOf))].sort().join(),
  );

  return byEndpoints.map(([, cells]) => {
    const uses = cells.flatMap((cell) => cell.uses);
    const window = windowFor(context, uses, cells.length);
    return {
      cells: byEndpoints.length > 1 ? cells.map(({ id }) => id) : null,
      calls: sum(uses, (use) => use.calls) / cells.length,
      window: (ahead) => Math.min(window(ahead), Math.ceil(MOST / byEndpoints.length)),
      from: 0,
    };
  });
}

/** The first pending episodes of each of the sweep's queues. */
async function windowOf(context: Context, sweep: SweepRow, ahead: number): Promise<Next> {
  const definition = await context.definitionOf(sweep);
  const queues = queuesByDefinition.get(definition) ?? queuesOf(context, sweep, definition);
  queuesByDefinition.set(definition, queues);

  const windows = queues.map(async (queue) => {
    const episodes = await pendingEpisodes(context.db, sweep.id, queue.window(ahead), queue);
    queue.from = episodes[0] ?? Number.MAX_SAFE_INTEGER;
    return { episodes, calls: queue.calls * episodes.length };
  });

  const all = await Promise.all(windows);
  const episodes = all.flatMap((window) => window.episodes);
  return { episodes, calls: sum(all, ({ calls }) => calls / episodes.length) };
}

/** The episodes that should be running now. None when the sweep has ended, is paused or is gone. */
export async function nextEpisodes(context: Context, creation: string, ahead = 0): Promise<Next> {
  const sweep = await findSweep(context.db, 'creation', creation);
  if (!sweep || sweep.paused) return NOTHING;

  const window = await windowOf(context, sweep, ahead);
  if (window.episodes.length > 0) return window;

  const looked = await takeDueLook(context, creation);
  return looked && !looked.paused ? windowOf(context, looked, ahead) : NOTHING;
}
