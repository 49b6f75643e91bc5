/** A record of a data file. Its id is unique in a sweep and does not depend on its position. */
export interface Item {
  id: string;
  /** What its reader worked out. It is no part of the data, and a stored item keeps its own. */
  $derived?: unknown;
}
