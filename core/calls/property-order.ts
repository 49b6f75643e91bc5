// A model writes a schema's properties in their order, so a reason must come before its answer. Cells and
// requests are known by their sorted keys. A schema in `extra` therefore carries its order as a list.
import { isRecord } from '../values/is-record.js';
import { mapRecords } from '../values/map-records.js';

const ORDER = 'x-order';

export function withOrderListed<T>(extra: T): T {
  return mapRecords(extra, (part) => {
    const names = isRecord(part.properties) ? Object.keys(part.properties) : [];
    const isSorted = names.join() === names.toSorted().join();
    return isSorted ? part : { [ORDER]: names, ...part };
  });
}

export function inWrittenOrder<T>(extra: T): T {
  return mapRecords(extra, ({ [ORDER]: names, ...part }) => {
    if (!Array.isArray(names) || !isRecord(part.properties)) return part;

    const entries = Object.entries(part.properties);
    entries.sort(([a], [b]) => names.indexOf(a) - names.indexOf(b));
    return { ...part, properties: Object.fromEntries(entries) };
  });
}
