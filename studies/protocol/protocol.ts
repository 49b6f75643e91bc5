import type { Problem } from '../../core/input/errors.js';
import type { FieldValue, Wanted } from '../../core/replies/read-entry.js';
import type { Expression, Statement } from './language/syntax.js';
import type { Value } from './language/value.js';
import type { WrittenField } from './parsing/file.js';

// A protocol as it is played: every expression and template is parsed.

export type Path = NonNullable<Problem['path']>;

/** What a place in the file can see. */
export interface View {
  /** It is computed while agents are seated, before there are any variables. */
  isSeating?: boolean;
  hasAgent?: boolean;
  inMatch?: boolean;
  /** A model sees the result. */
  isShown?: boolean;
}

export type Body = { constant: Value } | { expression: Expression } | { template: Statement[] };

/** One value of the file. */
export type Formula = Body & {
  path: Path;
  /** What its draws depend on. */
  place: string;
  source: string;
  view: View;
};

export type Assignments = [name: string, value: Formula][];

export interface Role {
  name: string;
  path: Path;
  count: Formula;
  /** A role has a model or a script. */
  model: Formula | undefined;
  script: Map<string, Formula> | undefined;
  /** The names that its script reads. */
  reads: Set<string>;
  system: Formula | undefined;
  memory: Formula;
  vars: Assignments;
}

export interface Field extends Pick<WrittenField, 'type' | 'tag' | 'label'> {
  name: string;
  path: Path;
  choices: Formula | undefined;
  min: Formula | undefined;
  max: Formula | undefined;
  per: Formula | undefined;
  otherwise: Formula | undefined;
  to: Formula;
}

interface AnyStep {
  path: Path;
  place: string;
  when: Formula | undefined;
  /** The names that it reads, leaving out those of the steps inside it. */
  reads: Set<string>;
}

export interface AskStep extends AnyStep {
  kind: 'ask';
  who: string;
  name: string;
  prompt: Formula | undefined;
  fields: Field[];
  order: Formula;
  format: Formula;
  keep: Formula;
}

export interface SetStep extends AnyStep {
  kind: 'set';
  who: string | undefined;
  values: Assignments;
}

export interface MatchStep extends AnyStep {
  kind: 'match';
  name: string | undefined;
  how: { rule: Formula } | { size: Formula } | { by: Formula };
  steps: Step[];
}

export interface RepeatStep extends AnyStep {
  kind: 'repeat';
  times: Formula;
  until: Formula | undefined;
  steps: Step[];
}

export interface RecordStep extends AnyStep {
  kind: 'record';
  values: Assignments;
}

export type Step = AskStep | SetStep | MatchStep | RepeatStep | RecordStep;

export interface Protocol {
  roles: Role[];
  seating: Formula;
  network: { shape: Formula } | { topology: Formula; links: Formula };
  world: Assignments;
  rounds: Formula;
  until: Formula | undefined;
  before: Step[];
  eachRound: Step[];
  after: Step[];
  measures: Assignments;
  /** Every formula above. */
  formulas: Formula[];
}

/** These steps and those inside them, in the file's order. */
export function stepsIn(steps: Step[]): Step[] {
  return steps.flatMap((step) => ('steps' in step ? [step, ...stepsIn(step.steps)] : [step]));
}

export function stepsOf({ before, eachRound, after }: Protocol): Step[] {
  return stepsIn([...before, ...eachRound, ...after]);
}

/** One value that a reply must give: a field, or one key of a field with `per`. */
export interface Entry extends Wanted {
  field: Field;
  /** Undefined without `per`. */
  key: FieldValue | undefined;
}
