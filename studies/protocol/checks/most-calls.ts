import { sum } from 'd3-array';
import type { DataRow } from '../../../core/items/read-rows.js';
import { MOST_STEPS } from '../language/meter.js';
import { programOf, type Params } from '../params.js';
import type { Formula } from '../protocol.js';
import { Refusal } from '../refusal.js';
import { estimateFor, type Estimate } from './estimate.js';
import { Unforeseeable } from './foresight.js';
import { referencesIn } from './references.js';

/** A cell's estimates, by the values of the columns on which they depend. */
interface Known {
  /** Null stands for the row as a whole. */
  columns: Set<string | null>;
  estimates: Map<string, Estimate>;
}

const cells = new WeakMap<Params, Known>();

export function tooSlowToCount(): Refusal {
  return new Refusal(
    ['protocol', 'roles'],
    'the counts, models or rounds differ by item or seed, and there are too many episodes to count their calls; make what differs a parameter, or split the sweep',
  );
}

function underAnyOf(seeds: number[], params: Params, item: DataRow | null): Estimate {
  let steps = 0;
  const estimates = seeds.map((seed) => {
    const estimate = estimateFor(params, item, seed);
    if ((steps += estimate.steps) > MOST_STEPS) throw tooSlowToCount();
    return estimate;
  });
  const uses = estimates.flatMap((estimate) => estimate.uses).sort((a, b) => a.calls - b.calls);

  return {
    uses: [...new Map(uses.map((use) => [use.model, use])).values()],
    warnings: estimates.flatMap(({ warnings }) => warnings),
    steps: sum(estimates, (estimate) => estimate.steps),
    itemReaders: [],
  };
}

function columnsIn(formula: Formula, roles: string[]): (string | null)[] {
  const references = referencesIn(formula, roles);
  const columns = references.flatMap((it) =>
    'owner' in it && it.owner === 'item' ? [it.key] : [],
  );
  const mentions = references.filter((it) => 'name' in it && it.name === 'item');
  return mentions.length > columns.length ? [null] : columns;
}

/** The most calls that an episode can make to each model, under any of these seeds. Throws a Refusal. */
export function mostCalls(params: Params, item: DataRow | null, seeds = [1]): Estimate {
  const known = cells.get(params) ?? { columns: new Set(), estimates: new Map() };
  cells.set(params, known);

  const keyOf = (): string =>
    JSON.stringify(
      [...known.columns].map((column) =>
        column === null || column === 'id' ? item?.id : [item?.columns[column]],
      ),
    );
  const earlier = known.estimates.get(keyOf());
  if (earlier) return { ...earlier, steps: 0 };

  try {
    const estimate = estimateFor(params, item, undefined);
    const { roles } = programOf(params);
    for (const column of estimate.itemReaders.flatMap((formula) => columnsIn(formula, roles)))
      known.columns.add(column);

    // A key of fewer columns is shorter, so it is never met again.
    known.estimates.set(keyOf(), estimate);
    return estimate;
  } catch (error) {
    if (error instanceof Unforeseeable) return underAnyOf(seeds, params, item);
    throw error;
  }
}
