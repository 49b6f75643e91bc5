import type { AnalysedCell } from '../cells/cell.js';
import type { Branch } from '../fork/parent.js';
import type { Row } from '../values/table.js';

export interface AnalysedEpisode<Params = unknown, Item = unknown> {
  id: string;
  cell: AnalysedCell<Params>;
  item: Item;
  seed: number;
  /** Only in a fork. */
  branch?: Branch | undefined;
  /** Re-asks and embeddings included. */
  calls: number;
  /** Chat questions put, and those that got no readable reply in the end. */
  questions: number;
  invalid: number;
  /** The requested metric tables, in key order. */
  rows: Record<string, Row[]>;
}

/** What an analysis may read. */
export interface SweepData<Params = unknown, Item = unknown> {
  /** The parameters that vary. */
  axes: string[];
  /** Every cell, also those in which no episode has finished yet. */
  cells: AnalysedCell<Params>[];
  /**
   * The finished episodes, one at a time; each pass yields the same ones in the same order.
   * Keep summaries and drop the rows, so that memory does not grow with the calls.
   */
  episodes(...tables: string[]): AsyncIterable<AnalysedEpisode<Params, Item>>;
}
