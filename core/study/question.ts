import type { Message } from '../calls/call.js';
import type { Model } from '../calls/model.js';
import type { Episode } from '../episode/episode.js';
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
  /** The reply's meaning, or undefined if it has no single clear one. `cut` is at the token cap. */
  read(text: string, cut: boolean): T | undefined;
  /** Sent after an unreadable reply, when the question is put once more. */
  reminder: string;
}

export interface Answer<T> {
  /** Null when neither reply could be read. */
  value: T | null;
  /** The last reply, without any reasoning trace. */
  text: string;
  /** Whether it reached the token cap. Pass such speech on through `markedIfCut`. */
  cut: boolean;
  /** The hash of the call that gave it. */
  call: string;
}

/** What a fork changes as a round starts. */
export interface RoundChanges {
  /** The names of the parameters. */
  params: string[];
  variables: Record<string, unknown>;
}

export interface RoundContext<Params = unknown, I = Item | null> {
  /** From 1. */
  round: number;
  /** With the parameters that are in force in this round. */
  episode: Episode<Params, I>;
  changes: RoundChanges;
  ask<T>(question: Question<T>): Promise<Answer<T>>;
  /** One vector per text, from one recorded call. */
  embed(request: { model: string; purpose: string; texts: string[] }): Promise<number[][]>;
  /** As `Episode.random`, and different in every round, and in every branch of a fork. */
  random(purpose: string, ...labels: Label[]): Random;
}
