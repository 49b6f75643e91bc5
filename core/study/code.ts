import type { ModelReplied } from '../events/episode-facts.js';
import type { CodeNote } from '../sweep/code-note.js';
import type { Primary } from '../sweep/primary.js';
import type { Ratings } from '../sweep/ratings.js';
import type { Columns, Row } from '../values/table.js';
import type { Measure } from './analysis.js';
import type { Selection } from './data.js';
import type { RoundContext } from './question.js';
import type { CheckedDesign, ModelUse } from './rules.js';

/** A table whose rows lie in a metric table, and whose columns are known only from them. */
export interface View extends Selection {
  columns: Columns;
  row(stored: Row): Row;
}

/** What differs from sweep to sweep in a study that plays its user's code. */
export interface Fitting<Params, I> {
  models(params: Params, item: I): ModelUse[];
  measures(): Measure[];
  records(): Measure[];
  views: Record<string, View>;
}

/** What the engine needs of a study whose episodes are a user's code, which runs elsewhere. */
export interface StudyCode<Params, I, State, F> {
  /** Plays some episodes on made-up replies. Throws an InputError. `remarks` are for the plan alone. */
  rehearse(
    design: CheckedDesign<Params, I> & {
      primary?: Primary | undefined;
      ratings?: Ratings | undefined;
    },
  ): Promise<{ note: CodeNote; remarks: string[] }>;
  digestOf(params: Params): string;
  /** The table in which episodes declare what they name. */
  names: string;
  /** `names` are the distinct rows of that table in the sweep. */
  fit(notes: CodeNote[], names: Row[]): Fitting<Params, I>;
  /** Code is played again from its replies, so they are part of the state. */
  replied(state: State, reply: ModelReplied): State;
  /** The parameters that the code read in these facts' rounds. */
  paramsRead(facts: F[]): string[];
  /** Answers what the code asks in a debugger. With no requests, gives what opens the round. */
  relay(context: RoundContext<Params, I>, requests: unknown[]): Promise<unknown>;
}
