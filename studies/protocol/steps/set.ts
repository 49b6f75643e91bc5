import type { VariableSet } from '../facts.js';
import { spend } from '../language/meter.js';
import type { Value } from '../language/value.js';
import { compute, holds } from '../playing/compute.js';
import { agentAt, seatsOf, type Stage } from '../playing/stage.js';
import type { Assignments, SetStep } from '../protocol.js';
import { stored } from '../stored-value.js';

/** Below this length a list or a text is stored whole, which is easier on those who read the events. */
const SHORT = 16;
const STEPS_PER_CHANGE = 20;
/** Stored rounds are replayed against this, so it cannot change. */
const CHARACTERS_PER_EVENT = 250_000;

/** What a value adds to the end of the old one, so that a growing log is not stored again and again. */
function addition(old: Value | undefined, value: Value): Value | undefined {
  if (typeof old === 'string' && typeof value === 'string' && old.length > SHORT * SHORT) {
    return value.startsWith(old) ? value.slice(old.length) : undefined;
  }
  if (Array.isArray(old) && Array.isArray(value) && old.length > SHORT) {
    spend(old.length / SHORT);
    return old.every((entry, at) => entry === value[at]) ? value.slice(old.length) : undefined;
  }
  return undefined;
}

/** Sets variables of these seats, or else of the world. */
export function assign(values: Assignments, stage: Stage, seats?: number[]): void {
  const { ledger, round } = stage;

  for (const [name, formula] of values) {
    const changes = (seats ?? [null]).map((agent) => {
      const me = agent === null ? undefined : agentAt(stage, agent);
      // Inside a match, an earlier group may yet change a variable of the world.
      const old = me || stage.group ? me?.values.get(name) : ledger.state.world.get(name);

      return compute(formula, stage, me, (value) => {
        spend(STEPS_PER_CHANGE + (me?.values ?? ledger.state.world).size);
        const added = addition(old, value);
        const { json, size } = stored(added ?? value);
        return {
          size,
          change: { agent, value: json, ...(added !== undefined && { appended: true }) },
        };
      });
    });

    // Many agents' long values take several events.
    const facts: VariableSet[] = [];
    let room = 0;
    for (const { size, change } of changes) {
      if (size > room) {
        facts.push({ type: 'variable.set', round, name, changes: [] });
        room = CHARACTERS_PER_EVENT;
      }
      facts.at(-1)?.changes.push(change);
      room -= size;
    }
    for (const fact of facts) ledger.add(fact);
  }
}

export function set({ who, when, values }: SetStep, stage: Stage): void {
  if (who) {
    assign(
      values,
      stage,
      seatsOf(who, stage).filter((seat) => holds(when, stage, agentAt(stage, seat))),
    );
  } else if (holds(when, stage)) {
    assign(values, stage);
  }
}
