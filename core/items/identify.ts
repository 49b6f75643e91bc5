import { rollup } from 'd3-array';
import { digest } from '../values/hash.js';
import { textOf } from './cell.js';
import { findColumn, type ColumnSetting } from './columns.js';
import type { ItemRow, ItemTable } from './item-table.js';

const ID_NAMES = ['id', 'question_id', 'item_id', 'qid', 'uid', 'uuid'];
const DOMAIN_NAMES = ['domain', 'category', 'subject', 'subject_name', 'topic', 'discipline'];
export const SHARED_NAMES = [...ID_NAMES, ...DOMAIN_NAMES];

export interface Origin {
  /** The file's own id, which need not be unique; null when it has none. */
  id: string | null;
  domain: string | null;
}

/** Reads a row's own id and its domain. The subfolder, file or sheet stands in for a domain. */
export function originReader(
  table: ItemTable,
  columns: { id?: ColumnSetting; domain?: ColumnSetting },
): (row: ItemRow) => Origin {
  const idColumn = findColumn(table, 'id', columns.id, ID_NAMES);
  const domainColumn = findColumn(table, 'domain', columns.domain, DOMAIN_NAMES);

  return (row) => {
    const id = optionalText(row, idColumn, 'the id');
    return {
      // Files in a folder often number their rows from 1 each.
      id: id !== null && table.group !== null ? `${table.group}/${id}` : id,
      domain: optionalText(row, domainColumn, 'the domain') ?? table.group,
    };
  };
}

export function optionalText(
  row: ItemRow,
  column: string | undefined,
  what: string,
): string | null {
  return column === undefined ? null : textOf(row.values.get(column), what) || null;
}

/**
 * Gives each item a unique id that no reordering changes: the file's own, else a hash of the
 * content. Items that share an id get the hash added; exact copies, being alike, are numbered.
 */
export function identify<T extends Origin>(items: T[]): (Omit<T, 'id'> & { id: string })[] {
  const hashed = items.map(({ id, ...content }) => ({ id, content, hash: digest(content, 12) }));
  const versions = rollup(
    hashed,
    (same) => new Set(same.map(({ hash }) => hash)).size,
    ({ id }) => id,
  );

  const named = hashed.map(({ id, content, hash }) => {
    if (id === null) return { name: hash, content };
    return { name: versions.get(id) === 1 ? id : `${id}~${hash}`, content };
  });

  const taken = new Set(named.map(({ name }) => name));
  const copies = new Map<string, number>();

  return named.map(({ name, content }) => {
    let copy = (copies.get(name) ?? 0) + 1;
    while (copy > 1 && taken.has(`${name}~${copy}`)) copy++;
    copies.set(name, copy);

    return { id: copy === 1 ? name : `${name}~${copy}`, ...content };
  });
}
