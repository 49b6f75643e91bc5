import type { Model } from '../../../core/calls/model.js';
import type { DataRow } from '../../../core/items/read-rows.js';
import { itemValue } from '../items.js';
import { metered, spend, type Meter } from '../language/meter.js';
import { Entity, type Key, type Value } from '../language/value.js';
import type { Program } from '../params.js';
import { streamsOf, valueOf, type As } from '../playing/compute.js';
import { asModel, seatsFor, type Seat } from '../playing/seating.js';
import type { Formula } from '../protocol.js';
import { at, Refusal } from '../refusal.js';
import { newAgent, type ProtocolEpisode } from '../state.js';

// What can be known of an episode before it is played: its seats, and the values that no reply changes.

/** A value depends on the replies, or on a seed that was not given. */
export class Unforeseeable {
  constructor(readonly isDrawn: boolean) {}
}

function unforeseeable(isDrawn = false): never {
  throw new Unforeseeable(isDrawn);
}

/** An agent of which only some keys are known. Any question about the rest is unforeseeable. */
class Outline extends Entity {
  override get(key: Key): Value | undefined {
    // With a seed, only `agent` would be known too.
    return super.get(key) ?? unforeseeable(key === 'agent');
  }
  override has(key: Key): boolean {
    return this.get(key) !== undefined;
  }
  override get size(): number {
    return unforeseeable();
  }
  override [Symbol.iterator](): never {
    return unforeseeable();
  }
  override keys(): never {
    return unforeseeable();
  }
  override values(): never {
    return unforeseeable();
  }
}

export interface Player extends Seat {
  seat: number;
  values: Entity;
  model?: Model;
  /** How many exchanges it keeps, where that is known. */
  memory?: number;
}

export interface Moment {
  /** Undefined stands for any round. */
  round?: number;
  me?: Player;
  isSetUp?: boolean;
  /** While the world gets its first values: the variables that it has so far. */
  world?: string[];
  inMatch?: boolean;
  /** Of the group. */
  size?: number | undefined;
}

export interface Foresight {
  players: Player[];
  /** Undefined where the value cannot be foreseen. */
  known<T>(formula: Formula, moment: Moment, as: As<T>): T | undefined;
  neededRound(): boolean;
  /** The formulas that have read the item. */
  itemReaders: Set<Formula>;
  steps(): number;
}

const SET_UP = { round: 0, isSetUp: true };
const STEPS_PER_VALUE = 20;

/** Without an episode it holds for every seed, or throws Unforeseeable if the set-up depends on it. */
export function foresee(
  program: Program,
  item: DataRow | null,
  episode?: ProtocolEpisode,
): Foresight {
  const { protocol, params, vocabulary } = program;
  const meter: Meter = { steps: 0 };
  const needed = new Set<string>();
  const readers = new Set<Formula>();
  const world = new Map<string, Value>();
  let players: Player[] = [];
  let seatsAreKnown = true;

  function lookUp(name: string, moment: Moment): Value {
    const { me, round, isSetUp, size } = moment;
    needed.add(name);

    const param = params.get(name);
    if (param !== undefined) return param;
    if (vocabulary.world.has(name)) {
      return isSetUp || !vocabulary.changing.has(name) ? firstValue(name, moment) : unforeseeable();
    }
    if (name === 'seed') return episode?.seed ?? unforeseeable(true);
    if (name === 'round') return round ?? unforeseeable();
    if (name === 'me') return me?.values ?? unforeseeable();
    spend(players.length / 8);
    if (name === 'all')
      return players.map(({ values }) => (seatsAreKnown ? values : new Outline('agent', [])));
    if (name === 'group' && size && size <= players.length)
      return Array.from({ length: size }, () => new Outline('agent', []));
    if (program.roles.includes(name))
      return players.filter(({ role }) => role.name === name).map(({ values }) => values);
    return unforeseeable();
  }

  function firstValue(name: string, moment: Moment): Value {
    const names = moment.world ?? protocol.world.map(([variable]) => variable);
    const [, formula] = protocol.world[names.indexOf(name)] ?? unforeseeable();
    const earlier = { ...SET_UP, world: names.slice(0, names.indexOf(name)) };
    spend(names.length);

    if (!world.has(name))
      world.set(
        name,
        compute(formula, earlier, (value) => value),
      );
    return world.get(name) ?? null;
  }

  function compute<T>(formula: Formula, moment: Moment, as: As<T>): T {
    const labels = moment.me ? [0, 'agent', moment.me.seat] : [0, 'group'];
    const scope = {
      lookUp(name: string): Value {
        if (name !== 'item') return lookUp(name, moment);
        readers.add(formula);
        return itemValue(item);
      },
      random:
        episode && moment.isSetUp
          ? streamsOf(episode, formula.place, labels)
          : () => unforeseeable(true),
    };
    meter.steps += STEPS_PER_VALUE;
    return at(formula.path, () => metered(meter, () => as(valueOf(formula, scope))));
  }

  function known<T>(
    formula: Formula,
    moment: Moment,
    as: As<T>,
    onDraw?: () => void,
  ): T | undefined {
    try {
      return compute(formula, moment, as);
    } catch (error) {
      // The rehearsal reports faults, with the moment at which they happen.
      if (!(error instanceof Unforeseeable || error instanceof Refusal)) throw error;
      if (error instanceof Unforeseeable && error.isDrawn) onDraw?.();
      return undefined;
    }
  }

  const seats = seatsFor(
    protocol,
    (formula, as) => compute(formula, SET_UP, as),
    (roles) => {
      seatsAreKnown = episode !== undefined;
      return episode?.random(protocol.seating.place, 0, 'group').shuffle(roles) ?? roles;
    },
  );
  players = seats.map(({ role, index }, seat) => {
    const keys = { ...(seatsAreKnown && { agent: seat }), role: role.name, index };
    const me = { role, index, seat, values: new Outline('agent', Object.entries(keys)) };
    if (!role.model) return me;

    const memory = known(role.memory, { me }, (kept) =>
      kept === 'chat' ? Infinity : Number(kept) || 0,
    );
    // A model is chosen when an agent has nothing but these keys.
    const seated = episode
      ? { ...me, values: newAgent(seat, role.name, index, vocabulary).values }
      : me;
    const model = compute(role.model, { ...SET_UP, me: seated }, asModel(index, program));
    return { ...me, memory: memory ?? Infinity, model };
  });

  // A drawn number of rounds is worth working out seed by seed.
  if (!episode) known(protocol.rounds, SET_UP, String, () => unforeseeable(true));

  return {
    players,
    known,
    neededRound: () => needed.has('round'),
    itemReaders: readers,
    steps: () => meter.steps,
  };
}
