import { neutralUnlessSaid, withModelDefaults } from '../../core/sweep/defaults.js';
import { EDITION_KEY, programOf, type Params } from './params.js';

/** Whether a role's model is known only once an expression has been worked out. */
function computesModel(cell: Params): boolean {
  const { protocol, params } = programOf(cell);
  return protocol.roles.some(
    ({ model }) => model && !('constant' in model) && !params.has(model.source),
  );
}

/** A model that is computed cannot get its defaults in the cell, so such a cell names its edition. */
export function withDefaults(cell: Params, edition: number): Params {
  if (edition < 2 || !computesModel(cell)) return withModelDefaults(cell, edition);
  return { ...neutralUnlessSaid(cell), protocol: { ...cell.protocol, [EDITION_KEY]: edition } };
}
