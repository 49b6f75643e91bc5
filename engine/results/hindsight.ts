import type { Hindsight } from '../../analysis/analyse-study.js';
import { listed, present } from '../../analysis/wording.js';
import type { Definition } from '../../core/sweep/definition.js';
import type { History } from '../../core/views/report.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';

/** Whether a sweep of this size has enough clusters for any finding. */
export function couldFind({ seeds, items }: Record<'seeds' | 'items', number>): boolean {
  return (items > 1 ? items : seeds) >= FEWEST_CLUSTERS;
}

/** The earlier sizes that could have had a finding, and were then given more seeds or items. */
function looksBefore({ additions }: History, definition: Definition): number {
  const size = { seeds: definition.seeds.length, items: definition.items.size };

  return additions.toReversed().filter(({ seeds, items }) => {
    size.seeds -= seeds.length;
    size.items -= items;
    return seeds.length + items > 0 && couldFind(size);
  }).length;
}

/**
 * What could have been known before the sweep's size and test were settled, if anything.
 * `partial` says why the report is of only some of its episodes.
 */
export function hindsightOf(
  history: History,
  definition: Definition,
  partial?: string,
): Hindsight | undefined {
  const { additions, foreseen, stop } = history;
  const added = present(
    additions.some(({ seeds }) => seeds.length > 0) && 'seeds',
    additions.some(({ items }) => items > 0) && 'items',
    additions.some(({ cells }) => cells > 0) && 'cells',
  );
  // With `stop`, the primary is tested only at the planned looks.
  const part = stop ? undefined : partial;

  const why = present(
    foreseen.length > 0 &&
      `${listed(foreseen.map(({ sweep }) => `"${sweep}"`))} already held some of these results when the test was named`,
    added.length > 0 && `${listed(added)} were added after a first run`,
    part,
  );
  if (why.length === 0) return undefined;

  return {
    looks:
      looksBefore(history, definition) +
      foreseen.filter(({ look }) => look).length +
      Number(Boolean(part)),
    choseTest: foreseen.some(({ look }) => !look) || added.includes('cells'),
    why: listed(why),
  };
}
