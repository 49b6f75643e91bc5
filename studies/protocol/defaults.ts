import { neutralUnlessSaid, withModelDefaults } from '../../core/sweep/defaults.js';
import type { Params } from './params.js';

/** The first edition is left out of the cell, which makes the very cells of the first two releases. */
export function withDefaults(cell: Params, edition: number): Params {
  const { edition: own = edition, ...protocol } = cell.protocol;
  if (Number(own) < 2) return withModelDefaults({ ...cell, protocol }, edition);

  // An expression can give any model, so each gets its defaults as it is seated.
  return neutralUnlessSaid({ ...cell, protocol: { ...protocol, edition: own } });
}
