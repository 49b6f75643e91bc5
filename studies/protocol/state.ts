import { modelSchema } from '../../core/calls/agent-model.js';
import type { Model } from '../../core/calls/model.js';
import type { Episode } from '../../core/episode/episode.js';
import { suggest } from '../../core/input/errors.js';
import type { DataRow } from '../../core/items/read-rows.js';
import { extended, type Chain } from '../../core/values/chain.js';
import type { AgentActed, ProtocolFact, VariableSet } from './facts.js';
import { Entity, Missing, type Key, type Value } from './language/value.js';
import { programOf, type Params } from './params.js';
import { fromStored, withAppended } from './stored-value.js';
import { SEAT_KEYS, type Vocabulary } from './vocabulary.js';

export type ProtocolEpisode = Episode<Params, DataRow | null>;

export interface Agent {
  seat: number;
  role: string;
  /** Null for a script. */
  model: Model | null;
  /** The value of `me`. */
  values: Entity;
  system: string;
  /** Those that it observes, in order. */
  neighbours: number[];
  /** How many exchanges it keeps. */
  memory: number;
  exchanges: Chain<{ prompt: string; reply: string }>;
  history: Chain<Entity>;
  /** How much of its history it had at its last kept ask. */
  heardUpTo: number;
}

export interface State {
  episode: ProtocolEpisode;
  agents: Agent[];
  world: Map<string, Value>;
  records: Map<string, Chain<{ round: number; value: number | null }>>;
  /** The most rounds. */
  rounds: number;
  /** For the limit on it. */
  size: number;
  done: boolean;
}

const CHARACTERS_PER_UNIT = 32;
const LINKS_PER_UNIT = 8;

export function initial(episode: ProtocolEpisode): State {
  return {
    episode,
    agents: [],
    world: new Map(),
    records: new Map(),
    rounds: 0,
    size: 0,
    done: false,
  };
}

function lackOfAgent({ own, fields }: Vocabulary): Entity['lacks'] {
  return (key, agent) =>
    new Missing(() => {
      const whose = `"${key}" of agent ${agent.get('agent')} (${agent.get('role')}) is missing`;
      if (fields.has(String(key))) {
        return `the field ${whose}, as its reply could not be read or it has not been asked; give the field an "otherwise", or a first value in "vars", or use | default(…)`;
      }
      if (own.has(String(key))) {
        return `the variable ${whose}, as nothing has set it; give it a first value in the role's "vars", or use | default(…)`;
      }
      return `no agent has "${key}"; ${suggest(String(key), [...SEAT_KEYS, ...own.keys()])}`;
    });
}

function lackOfMessage(key: Key, message: Entity): Missing {
  return new Missing(() => {
    const has = [...message.keys()].slice(3).join(', ');
    return `the message of agent ${message.get('agent')} in round ${message.get('round')} has ${has} but no "${key}"; test it with "is defined", or give the field an "otherwise" if it belongs to that reply`;
  });
}

export function newAgent(seat: number, role: string, index: number, vocabulary: Vocabulary): Agent {
  return {
    seat,
    role,
    model: null,
    values: new Entity(
      'agent',
      Object.entries({ agent: seat, role, index }),
      lackOfAgent(vocabulary),
    ),
    system: '',
    neighbours: [],
    memory: 0,
    exchanges: undefined,
    history: undefined,
    heardUpTo: 0,
  };
}

/** A copy with these values. An undefined one becomes missing. */
export function withValues(agent: Agent, changes: [string, Value | undefined][]): Agent {
  const values = new Entity('agent', agent.values, agent.values.lacks);
  for (const [name, value] of changes) {
    if (value === undefined) values.delete(name);
    else values.set(name, value);
  }
  return { ...agent, values };
}

function change(agents: Agent[], seat: number, changed: (agent: Agent) => Agent): void {
  const agent = agents[seat];
  if (agent) agents[seat] = changed(agent);
}

function withAgent(state: State, seat: number, parts: Partial<Agent>): State {
  const agents = [...state.agents];
  change(agents, seat, (agent) => ({ ...agent, ...parts }));
  return { ...state, agents };
}

function afterSet(state: State, { name, changes }: VariableSet): State {
  const agents = [...state.agents];
  let { world } = state;
  let size = state.size + changes.length;

  for (const { agent: seat, value: json, appended } of changes) {
    const value = fromStored(json);
    const updated = (old: Value | undefined): Value => {
      if (!appended) return value;
      size += JSON.stringify(json).length / CHARACTERS_PER_UNIT;
      return withAppended(old, value);
    };

    if (seat === null) world = new Map(world).set(name, updated(world.get(name)));
    else
      change(agents, seat, (agent) => withValues(agent, [[name, updated(agent.values.get(name))]]));
  }
  return { ...state, agents, world, size };
}

/** Each listener's message. Those who hear the same fields share one. */
function messagesOf(
  { agent, role, round, fields }: AgentActed,
  values: Value[],
): Map<number, Entity> {
  const messages = new Map<number, Entity>();
  const head = new Entity('message', Object.entries({ agent, role, round }), lackOfMessage);

  for (const [at, { name, heard_by }] of fields.entries()) {
    const longer = new Map<Entity, Entity>();
    for (const listener of heard_by) {
      const soFar = messages.get(listener) ?? head;
      const message =
        longer.get(soFar) ??
        new Entity('message', [...soFar, [name, values[at] ?? null]], lackOfMessage);
      longer.set(soFar, message);
      messages.set(listener, message);
    }
  }
  return messages;
}

function afterAnswer(state: State, fact: AgentActed): State {
  const { prompt, reply, kept, fields } = fact;
  const agents = [...state.agents];
  const values = fields.map(({ value }) => fromStored(value));
  const messages = messagesOf(fact, values);
  let characters = messages.size > 0 ? (reply ?? JSON.stringify(fields)).length : 0;

  change(agents, fact.agent, (old) => {
    const agent = withValues(
      old,
      fields.map(({ name }, at) => [name, values[at] ?? undefined]),
    );
    if (!kept) return agent;

    agent.heardUpTo = fact.messages;
    if (prompt === null || reply === null || agent.memory === 0) return agent;

    characters += prompt.length + reply.length;
    return { ...agent, exchanges: extended(agent.exchanges, { prompt, reply }) };
  });
  for (const [listener, message] of messages) {
    change(agents, listener, (agent) => ({ ...agent, history: extended(agent.history, message) }));
  }
  return {
    ...state,
    agents,
    size: state.size + 1 + messages.size + characters / CHARACTERS_PER_UNIT,
  };
}

export function evolve(state: State, fact: ProtocolFact): State {
  switch (fact.type) {
    case 'agent.seated': {
      const agent = newAgent(
        fact.agent,
        fact.role,
        fact.index,
        programOf(state.episode.params).vocabulary,
      );
      const model = fact.model && modelSchema.parse(fact.model);
      return { ...state, agents: [...state.agents, { ...agent, model }] };
    }
    case 'agent.linked': {
      const { agent, neighbours, round } = fact;
      const added = round === undefined ? 0 : 1 + neighbours.length / LINKS_PER_UNIT;
      return { ...withAgent(state, agent, { neighbours }), size: state.size + added };
    }
    case 'agent.briefed':
      return withAgent(state, fact.agent, { system: fact.system, memory: fact.memory ?? Infinity });
    case 'protocol.started':
      return { ...state, rounds: fact.rounds };
    case 'variable.set':
      return afterSet(state, fact);
    case 'agent.acted':
      return afterAnswer(state, fact);
    case 'agent.forgot':
      return withAgent(state, fact.agent, {
        exchanges: undefined,
        history: undefined,
        heardUpTo: 0,
      });
    case 'value.recorded': {
      const { round, name, value } = fact;
      const old = state.records.get(name);
      const chain = extended(old?.last.round === round ? old.earlier : old, { round, value });
      return { ...state, records: new Map(state.records).set(name, chain), size: state.size + 1 };
    }
    case 'protocol.ended':
      return { ...state, done: true };
    default:
      return state;
  }
}
