import type { Message, Reply } from '../calls/call.js';
import type { Model } from '../calls/model.js';
import type { Tool } from '../calls/tools.js';
import type { Episode } from '../episode/episode.js';
import type { ModelReplied } from '../events/episode-facts.js';
import type { Item } from '../items/item.js';
import type { Label, Random } from '../values/random.js';

export interface Question<T> {
  model: Model;
  /** What the call is for, such as `act` or `judge`. With `agent`, unique within a round. */
  purpose: string;
  agent?: number;
  /** Stands in for `agent` in the sampling seed, when a reply must not depend on the seat. */
  identity?: string;
  /** Stands in for the purpose, the round and the agent in the sampling seed. Unique in an episode. */
  place?: Label[];
  /** Leaves the item out of the sampling seed, so that all items share the reply to one request. */
  anyItem?: boolean;
  messages: Message[];
  /** JSON Schema for structured output: a flat, closed object with every field required. */
  schema?: Record<string, unknown>;
  tools?: Tool[];
  /** The reply's meaning, or undefined if it has no single clear one. `cut` is at the token cap. */
  read(text: string, cut: boolean, reply: Reply): T | undefined;
  /** Sent after an unreadable reply, when the question is put once more. */
  reminder: string;
  /** How it is put once more, where that depends on the reply. A filtered reply is empty here. */
  again?(text: string, cut: boolean): Again<T>;
}

export interface Again<T> extends Pick<Question<T>, 'schema' | 'read' | 'reminder'> {
  /** The first reply is prose that was asked for, and stays the answer's text. */
  keepsProse?: boolean;
  /** The second reply only restates the first, so that is no fault. */
  restates?: boolean;
  /** What stands of the first reply if the second cannot be read. */
  partial?: T | undefined;
}

export interface Answer<T> {
  /** Null when neither reply could be read. */
  value: T | null;
  /** Without a value, what stands nevertheless. */
  partial?: T | undefined;
  /** The last reply, or the prose that was kept, without any reasoning trace. */
  text: string;
  /** Whether it reached the token cap. Pass such speech on through `markedIfCut`. */
  cut: boolean;
  /** The hash of the call that gave it. */
  call: string;
}

/** One putting of a question, for a study that puts it again itself. */
export interface Attempt<T> {
  value: T | undefined;
  text: string;
  cut: boolean;
  /** Its event, which is stored when the round ends. */
  fact: ModelReplied;
  /** Marks the reply as unreadable after all. */
  reject(): void;
}

/** A function of the user's, whose result is stored as a reply is. */
export interface Recording {
  /** Unique within a round. */
  purpose: string;
  function: string;
  arguments: string;
  /** Episodes with the same seed and item share the result only if this is equal too. */
  dependsOn: unknown;
  run(): Promise<string>;
}

/** What a fork changes as a round starts. */
export interface RoundChanges {
  /** The names of the parameters. */
  params: string[];
  variables: Record<string, unknown>;
  /** Who loses its memory: seats, names, or `all`. */
  forget: (number | string)[];
}

export interface RoundContext<Params = unknown, I = Item | null> {
  /** From 1. */
  round: number;
  /** With the parameters that are in force in this round. */
  episode: Episode<Params, I>;
  changes: RoundChanges;
  /** What makes this round's draws those of one branch of a fork. */
  branch: Label[];
  /** False where the round is only rehearsed, or played again. */
  isLive: boolean;
  ask<T>(question: Question<T>): Promise<Answer<T>>;
  attempt<T>(question: Question<T>, number: number): Promise<Attempt<T>>;
  recorded(recording: Recording): Promise<string>;
  /** One vector per text, from one recorded call. */
  embed(request: { model: string; purpose: string; texts: string[] }): Promise<number[][]>;
  /** As `Episode.random`, and different in every round, and in every branch of a fork. */
  random(purpose: string, ...labels: Label[]): Random;
}
