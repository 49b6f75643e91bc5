import { suggest } from '../../../../core/input/errors.js';
import type { Random } from '../../../../core/values/random.js';
import { counted } from '../../../../core/values/text.js';
import { Fault } from '../fault.js';
import type { Value } from '../value.js';

/** One use of a function, filter, test or method. What a filter is applied to is its first value. */
export interface Use {
  values: Value[];
  named: Map<string, Value>;
  random(): Random;
}

export type Builtin = (use: Use) => Value;

export function builtins(byName: Record<string, Builtin>): Map<string, Builtin> {
  return new Map(Object.entries(byName));
}

/** A parameter's name, or its name and default. */
export type Parameter = string | [name: string, otherwise: Value];

/** The arguments in the order of the parameters, as Python binds them. */
export function bound(parameters: Parameter[], { values, named }: Omit<Use, 'random'>): Value[] {
  const nameOf = (parameter: Parameter): string =>
    typeof parameter === 'string' ? parameter : parameter[0];

  if (values.length > parameters.length) {
    const most = counted(parameters.length, 'value');
    throw new Fault(`takes at most ${most} (${parameters.map(nameOf).join(', ')})`);
  }
  for (const name of named.keys()) {
    const open = parameters.slice(values.length).map(nameOf);
    if (!open.includes(name)) throw new Fault(`has no argument "${name}"; ${suggest(name, open)}`);
  }

  return parameters.map((parameter, at) => {
    const given = at < values.length ? values[at] : named.get(nameOf(parameter));
    if (given !== undefined) return given;
    if (typeof parameter !== 'string') return parameter[1];
    throw new Fault(`lacks its argument "${parameter}"; give ${parameters.map(nameOf).join(', ')}`);
  });
}

/** A builtin with fixed parameters. */
export function taking(parameters: Parameter[], run: (...values: Value[]) => Value): Builtin {
  return (use) => run(...bound(parameters, use));
}

/** One that draws. */
export function drawing(
  parameters: Parameter[],
  run: (random: Random, ...values: Value[]) => Value,
): Builtin {
  return (use) => run(use.random(), ...bound(parameters, use));
}
