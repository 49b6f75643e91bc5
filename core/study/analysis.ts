import type { ZodType } from 'zod';
import type { Episode } from '../episode/episode.js';
import type { Row } from '../values/table.js';
import type { Section } from './claim.js';
import type { Selection } from './data.js';
import type { Range } from './range.js';
import type { SweepData } from './sweep-data.js';
import type { UnitOf } from './unit.js';

/** A number per episode: the mean of a number or boolean column. Missing if no such row has a value. */
export interface Measure extends Selection {
  column: string;
  /** In tables and in `primary`. By default the column's. */
  name?: string;
  /** In sentences and figures. By default the name. */
  label?: string;
  /** The least and the most that it can be. From 0 to 1 it is a share, as a boolean column is. */
  range?: Range | undefined;
  /** Sweeps whose measures of one name differ in this are not compared on it. */
  definition?: string | undefined;
  /** Whether the replies of this purpose can move it. By default all can. */
  restsOn?(purpose: string): boolean;
  /** What acts in place of an unreadable reply of this purpose. Where cells differ in it, stand-ins do not cancel. */
  standInFor?(purpose: string): string | undefined;
  /** An episode has a value only if its rows of that table pass this test. */
  given?: { table: string; holds(rows: Row[]): boolean };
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

/** What is measured and compared, and what a study adds to the common analysis. */
export interface StudyAnalysis<Params, I, F, Options> {
  /** A cell's measures. The first is its headline, whose mean sums the cell up while it runs. */
  measures(params: Params): Measure[];
  /** Measures to draw by round, from tables with a column `round`. */
  records?(params: Params): Measure[];
  /** Parameters that change what the measures mean, such as the game. Nothing is claimed across them. */
  incomparable?: string[];
  /** The parameters that turn a treated episode into its control; null for a control. */
  control?(params: Params): Partial<Params> | null;
  /** Further cells that a new sweep plays, as its own cannot be read without them. */
  controlsFor?(cells: Params[]): Params[];
  /** Parameters that have no effect under these, so that a control may have any value of them. */
  inert?(params: Params): string[];
  /** What else sets these cells apart than what is tested. It ends the sentence of a finding on them. */
  confound?(cells: Params[]): string | undefined;
  labelling?: Labelling<Params, I, F>;

  /** The analysis's own settings, from `--set` on `report` and `export`; parses `{}`. */
  options?: ZodType<Options>;
  /** What the study adds to the common analysis. */
  analyse?(data: SweepData<Params, I>, options: Options, unitOf: UnitOf): Promise<Section>;
  /** Every table that `analyse` may give. With it, a mistyped name is refused without an analysis. */
  analysisTables?: string[];
}
