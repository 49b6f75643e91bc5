import { groups } from 'd3-array';
import type { Cell } from '../cells/cell.js';
import { withLaterParams } from '../fork/lineage.js';
import { modelsOfCell, seatModels } from '../fork/seats.js';
import { isBaseline, splitModelName, type Model } from './model.js';

const decodingOf = ({ name, omit = [] }: Model): string =>
  `${splitModelName(name).endpoint} ${omit.includes('response_format')}`;

/** Whether a model shares a parameter with one that is on another endpoint, or is sent no schema. */
export function isComparedAcrossServers(name: string, cells: Cell[]): boolean {
  const uses = withLaterParams(cells)
    .flatMap(modelsOfCell)
    .filter(({ model }) => !isBaseline(model.name));
  // A seat's model may stand in for that of any parameter.
  const hasSeats = cells.some((cell) => seatModels(cell).length > 0);

  return groups(
    uses,
    ({ path }) => hasSeats || path.filter((step) => typeof step === 'string').join('.'),
  )
    .map(([, alike]) => alike.map(({ model }) => model))
    .filter((models) => models.some((model) => model.name === name))
    .some((models) => new Set(models.map(decodingOf)).size > 1);
}
