import { FIRST_EDITION } from '../../../core/sweep/defaults.js';
import type { Program } from '../params.js';
import type { AskStep } from '../protocol.js';

/** Its reply is taken whole, whatever the ask's format. */
export function isLoneText({ fields: [first, second] }: AskStep): boolean {
  return !second && first?.type === 'text' && !first.per;
}

/**
 * Whether prose that cannot be read is restated under a schema. A sweep of the first edition asks
 * again without one, since its requests cannot change.
 */
export function isRestated(step: AskStep, { edition }: Program): boolean {
  const isWhole = isLoneText(step) && !step.fields.some(({ tag, label }) => tag ?? label);
  return edition > FIRST_EDITION && !isWhole;
}

export function mayBeFree({ format }: AskStep): boolean {
  return !('constant' in format) || format.constant === 'free';
}
