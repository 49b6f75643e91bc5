import { InputError } from '../input/errors.js';
import { networkProblems } from './network-problems.js';
import { networkOf, type Network, type Wiring } from './network.js';

/** A named topology or a list of pairs, as a plugin asks for it. Throws an InputError if it cannot be built. */
export function wire(wiring: Wiring & { links?: number }, seed: number): Network {
  const { topology, links = typeof topology === 'string' ? 0 : topology.length } = wiring;
  const problems = networkProblems({ ...wiring, links, schedule: 'constant', rounds: 2 });
  if (problems.length > 0) throw new InputError(problems);

  return networkOf(wiring, links, seed);
}
