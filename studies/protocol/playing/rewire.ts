import { namesIn } from '../checks/references.js';
import type { Program } from '../params.js';
import { neighboursOf } from './network.js';
import type { Stage } from './stage.js';

export function networkReads({ protocol, roles }: Program, names: string[]): boolean {
  const read = namesIn(Object.values(protocol.network), roles);
  return names.some((name) => read.has(name));
}

/** Whether the network reads anything that a round can change. */
export function isAdaptive(program: Program): boolean {
  const { roles, vocabulary } = program;
  return networkReads(program, ['round', 'records', 'all', ...roles, ...vocabulary.changing]);
}

/** Whether an agent's first values need the network, which otherwise may need them. */
export function varsReadNetwork({ protocol, roles }: Program): boolean {
  const formulas = protocol.roles.flatMap(({ vars }) => vars.map(([, formula]) => formula));
  return namesIn(formulas, roles).has('neighbours');
}

/** Works the network out from the present state. It draws as at the set-up, so only the state moves a link. */
export function rewire(stage: Stage): void {
  const { ledger, round } = stage;

  for (const [agent, neighbours] of neighboursOf({ ...stage, execution: [0] }).entries()) {
    if (String(neighbours) !== String(ledger.state.agents[agent]?.neighbours))
      ledger.add({ type: 'agent.linked', agent, neighbours, ...(round > 0 && { round }) });
  }
}
