import type { ZodType } from 'zod';
import type { SweepData } from './analysis.js';
import type { Message } from './call.js';
import type { Section } from './claim.js';
import type { DataFile } from './data-file.js';
import type { Problem } from './errors.js';
import type { Lineage } from './fork/lineage.js';
import type { Model } from './model.js';
import type { Label, Random } from './random.js';
import type { Scene } from './scene.js';
import type { PlacedCell } from './sweep/setting.js';
import type { Columns, Row } from './table.js';
import type { Turn } from './transcript.js';
import type { UnitOf } from './units/unit.js';

/** Something that happened. `{ type: 'agent.acted' }` is published as `murmur.agent.acted.v1`. */
export interface Fact {
  type: string;
}

/** A record of a data file. Its id is unique in a sweep and does not depend on its position. */
export interface Item {
  id: string;
  /** What its reader worked out. It is no part of the data, and a stored item keeps its own. */
  $derived?: unknown;
}

export interface Episode<Params = unknown, I = Item | null> {
  id: string;
  params: Params;
  /** Null in a study that takes no items. */
  item: I;
  seed: number;
  /** Draws that depend on the seed, the item and these labels, never on the cell. */
  random(purpose: string, ...labels: Label[]): Random;
  /** Only in a fork. `episodeAt` gives the parameters that are in force in a round. */
  fork?: Lineage<Params> | undefined;
}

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

export interface RoundContext {
  /** From 1. */
  round: number;
  ask<T>(question: Question<T>): Promise<Answer<T>>;
  /** One vector per text, from one recorded call. */
  embed(request: { model: string; purpose: string; texts: string[] }): Promise<number[][]>;
  /** As `Episode.random`, and different in every round, and in every branch of a fork. */
  random(purpose: string, ...labels: Label[]): Random;
}

/** How one parameter's model is used in one episode, before sharing and re-asks. */
export interface ModelUse {
  /** It may be dotted. */
  param: string;
  /** `endpoint/name`. List rule-based agents too, with no calls. */
  model: string;
  kind: 'chat' | 'embed';
  /** The most calls that the episode can make. */
  calls: number;
  /** The most of them that are in flight together. */
  atOnce: number;
  /** Rough means per call, for the cost that `plan` estimates. */
  inputTokens: number;
  outputTokens: number;
}

export interface CheckedDesign<Params, I> {
  cells: (PlacedCell & { params: Params })[];
  items: I[];
  seeds: number[];
}

/** What `murmur fork --set` may change. */
export interface Changeable {
  /** The study reads these through `episodeAt`, so that past rounds stay as they were shown. */
  params: string[];
  /** Names of its state, which the study sets from `treatmentsIn` as the round starts. */
  variables?: string[];
  /** By name, a warning for whoever changes it. */
  caveats?: Record<string, string>;
}

/** A metric table. `sweep` and `episode` lead every table and its key without being listed. */
export interface Table<Params, I, F> {
  columns: Columns;
  /** A later row with the same key replaces the earlier one. */
  key: string[];
  rows(fact: F, episode: Episode<Params, I>): Row[];
}

/** The rows of a metric table whose columns have these values. */
export interface Selection {
  table: string;
  where?: Row;
}

/** Picks the episodes that have a row of its selection. */
export interface Filter extends Selection {
  /** Rows with one of these values do not count. */
  unless?: Row;
  /** Whom such a row is about, in a list of episodes. */
  who?(row: Row): string;
}

/** A number per episode: the mean of a number or boolean column. Missing if no such row has a value. */
export interface Measure extends Selection {
  column: string;
  /** In tables and in `primary`. By default the column's. */
  name?: string;
  /** In sentences and figures. By default the name. */
  label?: string;
}

/** Lets people label what a model judged: a blind sheet goes out, and comes back as facts. */
export interface Labelling<Params, I, F> {
  /** The columns that people fill in, each with its instruction. */
  answers: Record<string, string>;
  /** What can be labelled in a finished episode. `shown` must not reveal the condition. */
  tasks(facts: F[], episode: Episode<Params, I>): { key: string; shown: Record<string, string> }[];
  /** One person's answers to a task. Throws an InputError on an answer that is not allowed. */
  fact(key: string, answers: Record<string, string>, labeller: string): F;
}

/** A kind of experiment. It is pure: the same replies always give the same facts. */
export interface Study<
  Params = unknown,
  I extends Item | null = Item | null,
  State = unknown,
  F extends Fact = Fact,
  Options = unknown,
> {
  /** Lower-case letters, digits and -. */
  name: string;
  title: string;
  /** The paper that it follows, as the methods cite it. */
  paper?: string;
  /**
   * Raise it when a prompt or a rule changes; older sweeps then refuse to resume. A new parameter
   * with a default needs no new version, and neither does a mended `read`.
   */
  version: number;
  /** A strict object that fills in every default and accepts its own output. Templates go under `prompts`. */
  params: ZodType<Params>;
  /**
   * For Murmur's own studies: parsed parameters with the defaults of an edition, as
   * sweep/defaults.ts lists them. Without it, the models get theirs.
   */
  withDefaults?(params: Params, edition: number): Params;
  /** `params` takes any value, so a mapping on an axis always names values, unless it is a model. */
  openParams?: boolean;
  /** A union of objects, told apart by `type`. */
  facts: ZodType<F>;
  /** Gives data files their meaning; `columns` is the sweep file's setting. Throws an InputError. */
  items?(files: DataFile[], columns: Record<string, unknown>): NonNullable<I>[];
  /** A sweep may also name no data, and its episodes then have no item. */
  optionalItems?: boolean;
  /** An item as `plan` shows it, where its own fields could be misread. */
  showItem?(item: NonNullable<I>): Record<string, unknown>;
  /** What duplicate items share, which makes them one cluster. By default every field but the id. */
  itemKey?(item: NonNullable<I>): unknown;
  /** What in the items could distort results, for `plan`, `run` and the report. */
  itemWarnings?(items: NonNullable<I>[]): string[];
  /** `seeds` are the sweep's, for a study in which the calls depend on them. */
  models(params: Params, item: I, seeds?: number[]): ModelUse[];
  /** Looks a whole sweep over before anything is spent. Throws an InputError, and returns warnings. */
  check?(design: CheckedDesign<Params, I>): Promise<Problem[]>;

  initial(episode: Episode<Params, I>): State;
  round(state: State, context: RoundContext): Promise<F[]>;
  /** Returns a new state and leaves the old one as it was. */
  evolve(state: State, fact: F): State;
  done(state: State): boolean;

  tables: Record<string, Table<Params, I, F>>;
  /** A cell's measures. The first is its headline, whose mean sums the cell up while it runs. */
  measures(params: Params): Measure[];
  /** Measures to draw by round, from tables with a column `round`. */
  records?(params: Params): Measure[];
  /** Parameters that change what the measures mean, such as the game. Nothing is claimed across them. */
  incomparable?: string[];
  /** Named ways to pick episodes: those that have such a row. */
  filters?: Record<string, Filter>;
  /** The parameters that turn a treated episode into its control; null for a control. */
  control?(params: Params): Partial<Params> | null;
  /** Parameters that have no effect under these, so that a control may have any value of them. */
  inert?(params: Params): string[];
  /** What else sets these cells apart than what is tested. It ends the sentence of a finding on them. */
  confound?(cells: Params[]): string | undefined;
  labelling?: Labelling<Params, I, F>;
  /** What a fork may change from this round on. By default nothing. */
  changeable?(params: Params, round: number): Changeable;
  /** The purposes in which an agent itself speaks, where others are a judge's questions about it. */
  speech?: string[];

  /** The analysis's own settings, from `--set` on `report` and `export`; parses `{}`. */
  options?: ZodType<Options>;
  /** What the study adds to the common analysis. */
  analyse?(data: SweepData<Params, I>, options: Options, unitOf: UnitOf): Promise<Section>;
  /** Every table that `analyse` may give. With it, a mistyped name is refused without an analysis. */
  analysisTables?: string[];
  /** An episode so far, readable. By default each round's replies and facts. */
  show?(facts: F[], episode: Episode<Params, I>): Scene[];
  /** What `murmur score` quotes to a judge, with no prompt and no sign of the cell. By default the replies. */
  transcript?(facts: F[], episode: Episode<Params, I>): Turn[];
}

/** Infers a study's types from its parts. */
export function defineStudy<Params, I extends Item | null, State, F extends Fact, Options>(
  study: Study<Params, I, State, F, Options>,
): Study<Params, I, State, F, Options> {
  return study;
}
