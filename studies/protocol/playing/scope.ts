import { entriesOf, lengthOf, type Chain } from '../../../core/values/chain.js';
import { counted } from '../../../core/values/text.js';
import { outOfView } from '../checks/names.js';
import { itemValue } from '../items.js';
import { Fault } from '../language/fault.js';
import { notice, spend } from '../language/meter.js';
import { Entity, Missing, type Key, type Value } from '../language/value.js';
import type { View } from '../protocol.js';
import type { Agent, State } from '../state.js';
import { agentAt, type Stage } from './stage.js';

const LINKS_PER_STEP = 8;

function listOf<T>(chain: Chain<T>, from = 0): T[] {
  spend((lengthOf(chain) - from) / LINKS_PER_STEP);
  return entriesOf(chain, from);
}

/** `records`. A list is made when it is asked for, since most expressions read one of many. */
class Records extends Entity {
  constructor(private readonly chains: State['records']) {
    super('records', []);
  }

  /** A missing record keeps its place, so that `[-3:]` is still the last three. */
  override get(name: Key): Value {
    const missing = (round: number): Missing =>
      new Missing(
        () => `the record "${name}" of round ${round} is missing; use | default(…)`,
        'nothing',
      );
    return listOf(this.chains.get(String(name))).map(({ round, value }) => value ?? missing(round));
  }
  override has(name: Key): boolean {
    return this.chains.has(String(name));
  }
  override get size(): number {
    return this.chains.size;
  }
  override keys(): MapIterator<Key> {
    return this.chains.keys();
  }
  override values(): MapIterator<Value> {
    return this.whole().values();
  }
  override [Symbol.iterator](): MapIterator<[Key, Value]> {
    return this.whole().entries();
  }
  private whole(): Map<Key, Value> {
    return new Map([...this.keys()].map((name) => [name, this.get(name)]));
  }
}

function valuesOf(agents: Agent[]): Value {
  spend(agents.length / LINKS_PER_STEP);
  return agents.map(({ values }) => values);
}

function partnerOf(me: Agent, group: Agent[]): Value {
  const [partner, third] = group.filter(({ seat }) => seat !== me.seat);
  if (partner && !third) return partner.values;
  throw new Fault(
    `a group of ${counted(group.length, 'agent')} is no pair, so there is no partner; use "group"`,
  );
}

/** The value of a name at one place. The checks refuse a hidden name; this makes sure of it. */
export function valueOfName(name: string, view: View, stage: Stage, me: Agent | undefined): Value {
  const { program, ledger, group } = stage;
  const { state } = ledger;
  const param = program.params.get(name);
  if (param !== undefined) return param;

  const hidden = outOfView(name, { ...view, hasAgent: !!me, inMatch: !!group }, program.roles);
  if (hidden) throw new Fault(hidden);
  const seated = (seats: number[] = []): Agent[] => seats.map((seat) => agentAt(stage, seat));

  switch (name) {
    case 'item':
      return itemValue(state.episode.item);
    case 'seed':
      return state.episode.seed;
    case 'round':
      return stage.round;
    case 'me':
      return me?.values ?? null;
    case 'heard':
      return listOf(me?.history, me?.heardUpTo);
    case 'history':
      return listOf(me?.history);
    case 'all':
      return valuesOf(state.agents);
    case 'group':
      return valuesOf(seated(group?.seats));
    case 'neighbours':
      return valuesOf(seated(me?.neighbours));
    case 'partner':
      return me ? partnerOf(me, seated(group?.seats)) : null;
    case 'records':
      return new Records(state.records);
  }
  if (program.roles.includes(name)) {
    spend(state.agents.length / LINKS_PER_STEP);
    const agents = state.agents.filter(({ role }) => role === name);
    if (group && agents.length > seated(group.seats).filter(({ role }) => role === name).length) {
      notice(
        `"${name}" is every agent of that role, also outside this group; for its members, write group or partner`,
      );
    }
    return valuesOf(agents);
  }

  const value = state.world.get(name);
  if (value !== undefined) return value;
  return new Missing(
    () =>
      `"${name}" is missing, as nothing has set it yet; give it a first value under "world", or use | default(…)`,
  );
}
