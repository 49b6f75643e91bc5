import type { Episode } from '../episode/episode.js';
import type { Fact } from '../events/fact.js';
import type { Naming } from '../items/column-names.js';
import type { DataFile } from '../items/data-file.js';
import type { Columns, Row } from '../values/table.js';

/** A metric table. `sweep` and `episode` lead every table and its key without being listed. */
export interface Table<Params, I, F> {
  columns: Columns;
  /** A later row with the same key replaces the earlier one. */
  key: string[];
  rows(fact: F, episode: Episode<Params, I>): Row[];
}

/** A table whose columns differ from sweep to sweep. It is stored nowhere, and folded from the log as it is read. */
export interface LogTable<Params, I> {
  /** Those that every sweep has. The others are typed by their values. */
  columns: Columns;
  /** Gives a function that takes each round's facts in turn. That round's rows are made only if they are wanted. */
  reader(episode: Episode<Params, I>): (facts: Fact[]) => () => Row[];
}

/** The rows of a metric table whose columns have these values. */
export interface Selection {
  table: string;
  where?: Row;
}

/** The items that a study reads, and the tables that it writes. */
export interface StudyData<Params, I, F> {
  /**
   * Gives data files their meaning; `columns` is the sweep file's setting. Throws an InputError. `naming`
   * is for `readRows`, and a sweep of the first edition has none.
   */
  items?(files: DataFile[], columns: Record<string, unknown>, naming?: Naming): NonNullable<I>[];
  /** A sweep may also name no data, and its episodes then have no item. */
  optionalItems?: boolean;
  /** What duplicate items share, which makes them one cluster. By default every field but the id. */
  itemKey?(item: NonNullable<I>): unknown;
  /** What in the items could distort results, for `plan`, `run` and the report. */
  itemWarnings?(items: NonNullable<I>[]): string[];

  tables: Record<string, Table<Params, I, F>>;
  /** The tables that are read in the order of their facts. For `calls`, those must name their `call`. */
  inOrderOfPlay?: string[];
  logTables?: Record<string, LogTable<Params, I>>;
}
