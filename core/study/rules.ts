import type { ZodType } from 'zod';
import type { Request } from '../calls/call.js';
import type { PlacedCell } from '../cells/cell.js';
import type { Episode } from '../episode/episode.js';
import type { Problem } from '../input/errors.js';
import type { RoundContext } from './question.js';

/** How one parameter's model is used in one episode, before sharing and re-asks. */
export interface ModelUse {
  /** It may be dotted. */
  param: string;
  /** `endpoint/name`. List rule-based agents too, with no calls. */
  model: string;
  kind: Request['kind'];
  /** The most calls that the episode can make. */
  calls: number;
  /** The most of them that are in flight together. */
  atOnce: number;
  /** Rough means per call, for the cost that `plan` estimates. */
  inputTokens: number;
  outputTokens: number;
  /**
   * Where each prompt is the last one and further messages, under one schema, so that a cache serves it:
   * the calls of one such conversation, and the tokens of its first prompt.
   */
  conversation?: { calls: number; firstTokens: number } | undefined;
  /** Of a rule-based agent: a sentence that a report adds wherever it says that one played. */
  note?: string | undefined;
}

export interface CheckedDesign<Params, I> {
  cells: (PlacedCell & { params: Params })[];
  items: I[];
  seeds: number[];
  /** That of the sweep's defaults. */
  edition: number;
}

/** What `murmur fork --set` may change. */
export interface Changeable {
  /** The study reads these from its round's `episode`, and a past round's through `episodeAt`. */
  params: string[];
  /** Names of its state, which the study sets from its round's `changes`. */
  variables?: string[];
  /** By name, a warning for whoever changes it. */
  caveats?: Record<string, string>;
  /** With `openParams`: those that may change their kind, as from a number to a word. */
  anyKind?: string[];
  /** By name, the values that a variable has had in the parent. A change must be of their kind. */
  held?: Record<string, unknown[]>;
  /** By name, the value that a variable has in the parent as the round starts. */
  present?: Record<string, unknown>;
}

/** An agent, as a fork can name it. */
export interface SeatedAgent {
  name?: string;
  role?: string;
  /** The round in which it was made, or 0 in a set-up. */
  joined: number;
}

/** What a study takes, and how its episodes are played. */
export interface StudyRules<Params, I, State, F> {
  /** Lower-case letters, digits and -. */
  name: string;
  /**
   * Raise it when a prompt or a rule changes; older sweeps then refuse to resume. A new parameter
   * with a default needs no new version, and neither does a mended `read`.
   */
  version: number;

  /** A strict object that fills in every default and accepts its own output. Templates go under `prompts`. */
  params: ZodType<Params>;
  /**
   * The parameter that holds the whole experiment, for a study that plays what its user writes. A sweep
   * file gives it as a key of its own, in place of `study`.
   */
  program?: string;
  /** No sweep file can name it, since a command of Murmur's defines its sweeps. */
  internal?: boolean;
  /**
   * For Murmur's own studies: parsed parameters with the defaults of an edition, as
   * sweep/defaults.ts lists them. Without it, the models get theirs.
   */
  withDefaults?(params: Params, edition: number): Params;
  /** `params` takes any value, so a mapping on an axis always names values, unless it is a model. */
  openParams?: boolean;
  /** What a fork may change from this round on. By default nothing. `facts` are the parent's. */
  changeable?(params: Params, round: number, facts?: F[]): Changeable;
  /**
   * For Murmur's own studies: an episode's agents, by seat. A study that has it empties the memories
   * that its round's `changes` name, and asks each agent through its `seatModel`.
   */
  agentsIn?(facts: F[]): SeatedAgent[];

  /** `seeds` are the sweep's, for a study in which the calls depend on them. */
  models(params: Params, item: I, seeds?: number[]): ModelUse[];
  /** Looks a whole sweep over before anything is spent. Throws an InputError, and returns warnings. */
  check?(design: CheckedDesign<Params, I>): Promise<Problem[]>;

  /** A union of objects, told apart by `type`. */
  facts: ZodType<F>;
  initial(episode: Episode<Params, I>): State;
  round(state: State, context: RoundContext<Params, I>): Promise<F[]>;
  /** Returns a new state and leaves the old one as it was. */
  evolve(state: State, fact: F): State;
  done(state: State): boolean;
  /** The purposes in which an agent itself speaks, where others are a judge's questions about it. */
  speech?: string[];
}
