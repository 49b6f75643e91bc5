import type { DataRow } from '../../../core/items/read-rows.js';
import { FIRST_EDITION } from '../../../core/sweep/defaults.js';
import { textsIn } from '../../../core/values/texts-in.js';
import type { Meter } from '../language/meter.js';
import { programOf, type Params } from '../params.js';

/**
 * A meter for one round of a cell. Only a rehearsal, which tries a row of each kind, gives the `item`:
 * in play, a model may well say just what the item holds.
 */
export function meterFor(cell: Params, item?: DataRow | null): Meter {
  const { protocol, ...params } = cell;
  let texts: Set<string> | undefined;

  return {
    steps: 0,
    isStrict: programOf(cell).edition > FIRST_EDITION,
    isData: (text) => (texts ??= new Set(textsIn([params, item?.columns]))).has(text),
  };
}
