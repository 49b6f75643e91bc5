import type { Request } from '../calls/call.js';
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
  /** Among sweeps that are reported together, some never had its seed or its item. */
  unpaired?: boolean;
  /** How many were played. */
  rounds?: number;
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
  /** By cell, the episodes that failed or were given up. */
  failed?: ReadonlyMap<string, number>;
  /** What was sent in these calls, by their hashes. */
  requests?(calls: string[]): Promise<Map<string, Request>>;
  /**
   * The finished episodes, one at a time; each pass yields the same ones in the same order.
   * Keep summaries and drop the rows, so that memory does not grow with the calls.
   */
  episodes(...tables: string[]): AsyncIterable<AnalysedEpisode<Params, Item>>;
}
