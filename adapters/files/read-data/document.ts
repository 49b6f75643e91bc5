import { InputError } from '../../../core/input/errors.js';
import type { DataFile } from '../../../core/items/data-file.js';
import { isRecord } from '../../../core/values/is-record.js';
import { isCode } from '../../../core/values/spelling.js';
import { checkRecords } from './limits.js';

export interface Entry {
  line: number;
  value: unknown;
  /** It is the whole document. */
  isWhole?: boolean;
}

/**
 * A number or a boolean as its author wrote it. The option 3.10 is not 3.1, and an id of twenty
 * digits does not fit a double, so what would print differently stays text.
 */
export function asWritten(value: unknown, source: string): unknown {
  const changes = typeof value === 'number' || typeof value === 'boolean';
  return changes && String(value) !== source ? source : value;
}

/** Gives a number, boolean or text of a document its value. */
export type Literal = (value: unknown, source: string) => unknown;

const asMeant: Literal = (value, source) => {
  if (typeof value !== 'number') return value;
  if (Number.isNaN(value)) return null;
  return Number.isFinite(value) && !isCode(source) ? value : source;
};

/** A document as it was written. Where that has made text of a value, it is also read as it was meant. */
export function readBothWays(read: (literal: Literal) => DataFile): DataFile {
  let differs = false;
  const file = read((value, source) => {
    const written = asWritten(value, source);
    differs ||= written !== asMeant(value, source);
    return written;
  });
  if (!differs || file.kind === 'grid') return file;

  const meant = read(asMeant);
  return { ...file, typed: meant.rows.map((row) => ('values' in row ? row.values : {})) };
}

/** A document's entries: its items if it is a list or wraps one, as `{"data": […]}`; else itself. */
export function entriesOf(
  document: unknown,
  lineAt: (path: (string | number)[]) => number,
  file: string,
): Entry[] {
  const listed = (list: unknown[], ...path: string[]): Entry[] =>
    list.map((value, index) => ({ line: lineAt([...path, index]), value }));

  if (Array.isArray(document)) return listed(document);

  const lists = Object.entries(isRecord(document) ? document : {}).flatMap(([key, value]) =>
    Array.isArray(value) && value.some(isRecord) ? [{ key, value }] : [],
  );
  if (lists.length > 1) {
    const keys = lists.map(({ key }) => key).join(', ');
    const message = `several lists of records (${keys}); keep one, or give each its own file`;
    throw new InputError({ file, message });
  }

  const [list] = lists;
  return list
    ? listed(list.value, list.key)
    : [{ line: lineAt([]), value: document, isWhole: true }];
}

/** Entries that are all lists make a grid; otherwise each must be a record. Null ones are blank. */
export function fileOf(entries: Entry[], path: string): DataFile {
  checkRecords(entries.length, path);
  const filled = entries.filter(({ value }) => value !== null && value !== undefined);

  const grid = filled.flatMap(({ line, value }) =>
    Array.isArray(value) ? [{ line, cells: value }] : [],
  );
  if (grid.length === filled.length) return { kind: 'grid', path, group: null, rows: grid };

  const rows = filled.map(({ line, value }) => {
    if (isRecord(value)) return { line, values: value };
    throw new InputError({ file: path, line, message: 'expected a record with named fields' });
  });
  const lone = filled.length === 1 && filled[0]?.isWhole;
  return { kind: 'records', path, group: null, rows, ...(lone && { lone }) };
}
