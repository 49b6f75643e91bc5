// What `murmur fork` can change in a protocol, and how a change takes hold.
import { rollup } from 'd3-array';
import { ALL } from '../../../core/fork/agents.js';
import type { RoundChanges } from '../../../core/study/question.js';
import type { Changeable, SeatedAgent } from '../../../core/study/rules.js';
import { namesOfAnyKind } from '../any-kind.js';
import type { Value } from '../language/value.js';
import { namesIn } from '../checks/references.js';
import type { ProtocolFact } from '../facts.js';
import { programOf, type Params } from '../params.js';
import type { Formula, Protocol } from '../protocol.js';
import { fromStored, fromWritten, plain, stored, withAppended } from '../stored-value.js';
import { compute, within } from './compute.js';
import { networkReads, rewire } from './rewire.js';
import { asModel } from './seating.js';
import type { Stage } from './stage.js';

/** The formulas that are computed once, before round 1, and that no fork computes again. */
function setUpOf({ roles, seating, world, rounds, formulas }: Protocol): Formula[] {
  return [
    ...roles.flatMap(({ count, system, memory, vars }) => [
      count,
      memory,
      ...(system ? [system] : []),
      ...vars.map(([, formula]) => formula),
    ]),
    ...world.map(([, formula]) => formula),
    ...formulas.filter(({ path }) => path[1] === 'before'),
    seating,
    rounds,
  ];
}

function valuesHeld(facts: ProtocolFact[]): Record<string, unknown[]> {
  const changes = facts
    .filter((fact) => fact.type === 'variable.set')
    .flatMap(({ name, changes }) => changes.map((change) => ({ name, ...change })))
    .filter(({ agent }) => agent === null);
  return Object.fromEntries(
    rollup(
      changes,
      (same) => same.map(({ value }) => value),
      ({ name }) => name,
    ),
  );
}

function worldBefore(round: number, facts: ProtocolFact[]): Record<string, unknown> {
  const world = new Map<string, Value>();

  for (const fact of facts) {
    if (fact.type !== 'variable.set' || fact.round >= round) continue;
    for (const { value, appended } of fact.changes.filter(({ agent }) => agent === null))
      world.set(
        fact.name,
        appended ? withAppended(world.get(fact.name), fromStored(value)) : fromStored(value),
      );
  }
  return Object.fromEntries([...world].map(([name, value]) => [name, plain(value)]));
}

export function changeable(cell: Params, round: number, facts: ProtocolFact[] = []): Changeable {
  const { protocol, vocabulary, params, roles } = programOf(cell);
  const setUp = setUpOf(protocol);
  const early = namesIn(setUp, roles);
  const later = namesIn(
    protocol.formulas.filter((formula) => !setUp.includes(formula)),
    roles,
  );

  const variables = [...vocabulary.world.keys()];
  const names = [...params.keys()].filter((name) => round === 1 || later.has(name));
  const stale = [...variables, ...(round === 1 ? [] : names)].filter((name) => early.has(name));
  const caveats = stale.map((name) => [
    name,
    `"${name}" is also read before round 1, as in a system prompt or a first value, and what was made of it there stays as it was.`,
  ]);
  return {
    params: names,
    variables,
    caveats: Object.fromEntries(caveats),
    anyKind: namesOfAnyKind(cell.protocol),
    held: valuesHeld(facts),
    present: worldBefore(round, facts),
  };
}

/** The only agent of a role goes by that role's name, since its seat may differ by episode. */
export function agentsIn(played: ProtocolFact[]): SeatedAgent[] {
  const roles = played.filter((fact) => fact.type === 'agent.seated').map(({ role }) => role);
  const counts = rollup(
    roles,
    ({ length }) => length,
    (role) => role,
  );
  return roles.map((role) => ({ role, joined: 0, ...(counts.get(role) === 1 && { name: role }) }));
}

/** Seats are events of round 1, so a model that a fork has changed is worked out again in each round. */
export function reseat(seating: Stage): void {
  const { ledger, program } = seating;
  const agents = ledger.state.agents.map((me) => {
    const { model } = program.protocol.roles.find(({ name }) => name === me.role) ?? {};
    const index = Number(me.values.get('index'));
    return model ? { ...me, model: compute(model, seating, me, asModel(index, program)) } : me;
  });
  ledger.state = { ...ledger.state, agents };
}

/** Empties memories and sets variables as this round starts, and rewires a network that reads a change. */
export function applyChanges(stage: Stage, { params, variables, forget }: RoundChanges): void {
  const { ledger, program, round } = stage;

  for (const { seat, role } of ledger.state.agents) {
    if ([ALL, seat, role].some((who) => forget.includes(who)))
      ledger.add({ type: 'agent.forgot', round, agent: seat });
  }
  for (const [name, given] of Object.entries(variables)) {
    const value = within([name], stage, undefined, () => stored(fromWritten(given)).json);
    ledger.add({ type: 'variable.set', round, name, changes: [{ agent: null, value }] });
  }

  const changed = [...params, ...Object.keys(variables)];
  if (changed.length === 0) return;

  if (networkReads(program, changed)) rewire(stage);
}
