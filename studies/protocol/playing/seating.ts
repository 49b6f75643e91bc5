import { range } from 'd3-array';
import { modelSchema } from '../../../core/calls/agent-model.js';
import type { Model } from '../../../core/calls/model.js';
import { InputError } from '../../../core/input/errors.js';
import { parseInput } from '../../../core/input/parse-input.js';
import { withModelDefaults } from '../../../core/sweep/defaults.js';
import { counted } from '../../../core/values/text.js';
import { Fault, LimitFault } from '../language/fault.js';
import { spend } from '../language/meter.js';
import { MOST_AGENTS } from '../limits.js';
import type { Program } from '../params.js';
import { WORDS } from '../parsing/file.js';
import type { Formula, Protocol, Role } from '../protocol.js';
import { Refusal } from '../refusal.js';
import { fromStored, plain, stored } from '../stored-value.js';
import { asCount, asWord, type As } from './compute.js';

export interface Seat {
  role: Role;
  /** Within the role, in the order of the seats. */
  index: number;
}

export function seatsFor(
  { roles, seating }: Protocol,
  compute: <T>(formula: Formula, as: As<T>) => T,
  shuffle: (roles: Role[]) => Role[],
): Seat[] {
  const counts = roles.map(({ count }) => compute(count, asCount(MOST_AGENTS, 'agent')));
  const agents = counts.reduce((sum, count) => sum + count, 0);
  if (agents === 0)
    throw new Refusal(['protocol', 'roles'], 'every count is 0, so there are no agents; raise one');
  if (agents > MOST_AGENTS) {
    const message = `make ${counted(agents, 'agent')}, and the limit is ${counted(MOST_AGENTS, 'agent')}; lower a count`;
    throw new Refusal(['protocol', 'roles'], new LimitFault(message));
  }

  const inOrder = roles.flatMap((role, at) => range(counts[at] ?? 0).map(() => role));
  const isFixed = compute(seating, asWord(WORDS.seating)) === 'fixed' || counts.includes(agents);
  const dealt = new Map<Role, number>();

  return (isFixed ? inOrder : shuffle(inOrder)).map((role) => {
    const index = dealt.get(role) ?? 0;
    dealt.set(role, index + 1);
    return { role, index };
  });
}

/** A list of models is dealt to a role's agents in turn. */
export function asModel(index: number, { edition }: Program): As<Model> {
  return (value) => {
    spend(20);
    try {
      const dealt = Array.isArray(value) ? value[index % value.length] : value;
      // Storing it first holds it to the limits on a value.
      const model = parseInput(modelSchema, plain(fromStored(stored(dealt ?? null).json)));
      return withModelDefaults(model, edition);
    } catch (error) {
      throw error instanceof InputError ? new Fault(`gives no model: ${error.message}`) : error;
    }
  };
}
