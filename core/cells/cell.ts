import type { CellFork } from '../fork/treatment.js';
import type { Problem } from '../input/errors.js';
import { digest } from '../values/hash.js';
import type { Row } from '../values/table.js';

export interface Cell<Params = unknown> {
  id: string;
  params: Params;
  /** What the grid calls its values, by the axis's key. They enter no id and no request. */
  names?: { key: string; name: string }[];
  fork?: CellFork | undefined;
}

export function cellOf<Params>(params: Params): Cell<Params> {
  return { id: digest(params, 12), params };
}

export interface AnalysedCell<Params = unknown> extends Cell<Params> {
  /** Each parameter as one value. Cells that differ in a parameter differ in its label. */
  labels: Row;
}

export type Path = NonNullable<Problem['path']>;

export interface PlacedCell extends Cell {
  /** Where the sweep file sets a parameter of this cell. */
  locate(param: Path): Path;
}
