import type { ZodObject, ZodType } from 'zod';
import type { Random } from '../../core/values/random.js';

export type Action = number | string;

/** What everyone knows: the size of the group, and the game's settings. */
export type Setup<Settings> = Settings & { agents: number };

/** What a game draws once per episode and tells nobody, such as a target. */
export type Hidden = Record<string, number | number[]>;

/** The anonymous news of a round, which every agent gets. */
export interface RoundSummary {
  text: string;
  /** The same news as a number (1 and 0 for yes and no), for baseline agents and regressions. */
  value: number;
}

/** A round as one agent lived it. */
export interface Experience<A> {
  action: A;
  /** Null in a game that hides payoffs. */
  payoff: number | null;
  summary: number;
}

/** A repeated game of simultaneous moves. Its methods are pure. */
export interface Game<A extends Action = Action, Settings = object, H extends Hidden = Hidden> {
  /** Lower-case letters, digits and _. */
  name: string;
  /** Whether what is best for one agent is also good for the group. */
  kind: 'aligned' | 'misaligned';
  /** Numbers with defaults, which a sweep changes under `settings`. */
  settings?: ZodObject & ZodType<Settings>;
  /** Agents are never told their own payoff. */
  hidesPayoffs?: boolean;
  /** The actions are numbers only in name, as a bandit's arms are. */
  unordered?: boolean;

  /** Words, or consecutive whole numbers. */
  actions(setup: Setup<Settings>): readonly A[];
  /** For the prompt, addressed to one agent. `order` is that in which to name the actions. */
  rules(setup: Setup<Settings>, order?: readonly Action[]): string;
  hidden?(setup: Setup<Settings>, random: Random): H;
  /** One payoff per agent. `random` is fresh in every round. */
  play(
    actions: A[],
    setup: Setup<Settings>,
    chance: { hidden: H; random: Random },
  ): { payoffs: number[]; summary: RoundSummary };
  /** The action that the last round made best for an agent; `baseline/imitator` leans toward it. */
  bestReply(last: Experience<A>, setup: Setup<Settings>, random: Random): A;
}

/** Infers a game's types from its parts. */
export function defineGame<A extends Action, Settings = object, H extends Hidden = Hidden>(
  game: Game<A, Settings, H>,
): Game<A, Settings, H> {
  return game;
}
