import { MAX_ROUNDS } from '../../../core/episode/round.js';
import type { Value } from '../language/value.js';
import { newAgent } from '../state.js';
import { assign } from '../steps/set.js';
import { asCount, asWord, compute, randomAt } from './compute.js';
import { asSystemPrompt } from './kept-prompt.js';
import { isAdaptive, rewire, varsReadNetwork } from './rewire.js';
import { asModel, seatsFor, type Seat } from './seating.js';
import { agentAt, seatsOf, type Stage } from './stage.js';

/** Null keeps all. A parameter may spell `none` as YAML's null. */
function asMemory(value: Value): number | null {
  if (typeof value === 'number') return asCount(Infinity, 'exchange')(value);
  return asWord(['chat', 'none'])(value ?? 'none') === 'chat' ? null : 0;
}

function seat(stage: Stage, agent: number, { role, index }: Seat): void {
  const { program, ledger } = stage;
  const me = newAgent(agent, role.name, index, program.vocabulary);
  const model = role.model
    ? { ...compute(role.model, stage, me, asModel(index, stage.program)) }
    : null;
  ledger.add({ type: 'agent.seated', agent, role: role.name, index, model });
}

/** Seats the agents, and gives the world and each agent their first values. */
export function setUp(stage: Stage): void {
  const { ledger } = stage;
  const { protocol } = stage.program;

  const seats = seatsFor(
    protocol,
    (formula, as) => compute(formula, stage, undefined, as),
    (roles) => randomAt(protocol.seating.place, stage).shuffle(roles),
  );
  for (const [agent, place] of seats.entries()) seat(stage, agent, place);
  assign(protocol.world, stage);

  // `vars` may read `neighbours` or the network `vars`, and `system` may read both.
  const linksFirst = !isAdaptive(stage.program) || varsReadNetwork(stage.program);
  if (linksFirst) rewire(stage);
  for (const { name, vars } of protocol.roles) assign(vars, stage, seatsOf(name, stage));
  if (!linksFirst) rewire(stage);

  for (const [agent, { role }] of seats.entries()) {
    if (role.script) continue;
    const me = agentAt(stage, agent);
    const system = role.system ? compute(role.system, stage, me, asSystemPrompt) : '';
    ledger.add({
      type: 'agent.briefed',
      agent,
      system,
      memory: compute(role.memory, stage, me, asMemory),
    });
  }
  ledger.add({
    type: 'protocol.started',
    rounds: compute(protocol.rounds, stage, undefined, asCount(MAX_ROUNDS, 'round')),
  });
}
