import type { AnalysedCell } from '../cells/cell.js';
import type { Branch } from '../fork/parent.js';

/** Chat questions put, and those of them to which each thing happened. */
export interface Tally {
  questions: number;
  /** Put again after an unreadable reply. */
  reasked: number;
  /** Answered in the prose that was asked for, and then restated under a schema. It is no fault. */
  restated: number;
  /** A reply ended at the token cap. */
  cut: number;
  /** By the server, or by the model in prose. */
  refused: number;
  /** Left without a readable reply. */
  invalid: number;
}

export interface Health extends Tally {
  /** Each purpose's last round alone, where an outcome is usually decided. */
  last: Tally;
  /** The same for each purpose. Without it, all the questions are of one kind. */
  asks?: ReadonlyMap<string, Health>;
  /** By model, the digests or names that it answered under. */
  served?: ReadonlyMap<string, ReadonlySet<string>>;
}

/** What statistics need to know of a finished episode. Its size does not grow with the calls. */
export interface Unit {
  id: string;
  cell: AnalysedCell;
  seed: number;
  /** Its id. */
  item: string | null;
  /** Shared with its counterparts in other cells: the item and the seed. */
  pair: string;
  /** A cell may lack such a counterpart by design, and has then lost nothing. */
  unpaired?: boolean | undefined;
  rounds?: number | undefined;
  /** Episodes of different clusters are independent. Duplicate items are one cluster. */
  cluster: string;
  /** What a cluster is, in the singular: `item` or `seed`, and in a fork `item`, `parent` or `branch`. */
  clusteredBy: string;
  /** Only in a fork, where a pair is a parent's branch. */
  branch?: Branch;
  /** The first episode of which this one is a copy under another seed, or else its own id. */
  original: string;
  /** By name. Null is missing; a measure that its cell lacks is absent. */
  measures: Map<string, number | null>;
  health: Health;
  uses: (Tally & { model: string; purpose: string; toolCalls: number; toolErrors: number })[];
}

export type UnitOf = (episode: { id: string }) => Unit;
