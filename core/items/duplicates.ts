import { group } from 'd3-array';
import type { Study } from '../study/study.js';
import { digest } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { counted, excerpt } from '../values/text.js';
import type { Item } from './item.js';

const MOST_NAMED = 5;

/** An item without what its reader worked out, which is no part of the data. */
export function contentOf(item: Item): Omit<Item, '$derived'> {
  const { $derived, ...content } = item;
  return content;
}

/** A value without its ids, and with text as a reader would take it. */
function essence(value: unknown): unknown {
  if (typeof value === 'string') return value.normalize().trim().replace(/\s+/g, ' ');
  if (Array.isArray(value)) return value.map(essence);
  if (!isRecord(value)) return value;

  const fields = Object.entries(value).filter(([name]) => name !== 'id');
  return Object.fromEntries(fields.map(([name, field]) => [name, essence(field)]));
}

/** A key that an item shares with its duplicates and with no other. They are one observation. */
export function clusterOf(study: Pick<Study, 'itemKey'>, item: Item): string {
  const content = contentOf(item);
  if (Object.keys(content).length === 1) return digest(content, 16);
  return digest(essence(study.itemKey?.(item) ?? content), 16);
}

/** "2 items have a duplicate option (q1, q7). …", or nothing if no item has. */
export function warningAbout(items: Item[], what: string, consequence: string): string[] {
  if (items.length === 0) return [];

  const ids = items
    .map(({ id }) => excerpt(id, 40))
    .sort()
    .slice(0, MOST_NAMED);
  const named = [...ids, ...(items.length > MOST_NAMED ? ['…'] : [])].join(', ');
  return [`${counted(items.length, 'item has', 'items have')} ${what} (${named}). ${consequence}`];
}

/** What in a sweep's data could distort its results. */
export function dataWarnings(study: Study, items: Item[]): string[] {
  const repeated = [...group(items, (item) => clusterOf(study, item)).values()].filter(
    (copies) => copies.length > 1,
  );
  const count = `Copies of an item are one cluster, so these count as ${counted(repeated.length, 'item')} in intervals and tests.`;

  return [
    ...warningAbout(repeated.flat(), 'a duplicate in the data', count),
    ...(study.itemWarnings?.(items) ?? []),
  ];
}
