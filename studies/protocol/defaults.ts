import { neutralUnlessSaid, withModelDefaults } from '../../core/sweep/defaults.js';
import { EDITION_KEY, programOf, type Params } from './params.js';
import { stepsOf } from './protocol.js';
import { mayBeFree } from './replies/restating.js';

/** Whether a role's model is known only once an expression has been worked out. */
function computesModel(cell: Params): boolean {
  const { protocol, params } = programOf(cell);
  return protocol.roles.some(
    ({ model }) => model && !('constant' in model) && !params.has(model.source),
  );
}

function asksForProse(cell: Params): boolean {
  return stepsOf(programOf(cell).protocol).some((step) => step.kind === 'ask' && mayBeFree(step));
}

/** A cell names its edition where it cannot hold a default: for a computed model, and for restating. */
export function withDefaults(cell: Params, edition: number): Params {
  if (edition < 2) return withModelDefaults(cell, edition);

  const isComputed = computesModel(cell);
  const filled = isComputed ? neutralUnlessSaid(cell) : withModelDefaults(cell, edition);
  if (!isComputed && !asksForProse(cell)) return filled;
  return { ...filled, protocol: { ...filled.protocol, [EDITION_KEY]: edition } };
}
