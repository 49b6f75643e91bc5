import { origins, type DataRow } from '../../core/items/read-rows.js';
import { Entity, Missing } from './language/value.js';
import { fromData } from './stored-value.js';

const entities = new WeakMap<DataRow, Entity>();

/** The value of `item`. */
export function itemValue(row: DataRow | null): Entity | Missing {
  if (!row)
    return new Missing(
      () => 'the sweep has no items; name a data file, as in items: questions.csv',
    );

  const entity =
    entities.get(row) ??
    new Entity(
      'item',
      Object.entries({ id: row.id, ...row.columns }).map(([name, cell]) => [name, fromData(cell)]),
      (key) =>
        new Missing(() => {
          const origin = origins.get(row);
          const place = origin ? `the row at ${origin.file}:${origin.line}` : `the item ${row.id}`;
          return `${place} has no "${key}"; fill it in, or write item.${key} | default(…)`;
        }),
    );
  entities.set(row, entity);
  return entity;
}
