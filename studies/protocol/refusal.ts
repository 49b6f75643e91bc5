import { InputError } from '../../core/input/errors.js';
import { Fault, LimitFault } from './language/fault.js';
import type { Path } from './protocol.js';

/** A fault with its place in the sweep file. */
export class Refusal extends InputError {
  readonly fault: Fault;

  /** `when` says at what point of an episode it happened. */
  constructor(path: Path, cause: Fault | string, when?: string) {
    const fault = typeof cause === 'string' ? new Fault(cause) : cause;
    // A number after a text's key is a line within the text.
    const place = fault.line === undefined ? path : [...path, fault.line];
    super({ path: place, message: when ? `${fault.message} (${when})` : fault.message });
    this.fault = fault;
  }
}

/** Does some work, and gives a fault in it this place. */
export function at<T>(path: Path, work: () => T, when?: () => string): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) throw new Refusal(path, error, when?.());
    if (!(error instanceof RangeError)) throw error;
    throw new Refusal(path, new LimitFault('a value is nested too deeply; flatten it'), when?.());
  }
}
