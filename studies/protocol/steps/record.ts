import { Fault, NothingFault } from '../language/fault.js';
import { doubt, spend } from '../language/meter.js';
import { described, isNumeric, present, type Value } from '../language/value.js';
import { compute, within } from '../playing/compute.js';
import type { Stage } from '../playing/stage.js';
import type { Assignments, Formula, RecordStep } from '../protocol.js';
import { Refusal } from '../refusal.js';

const STEPS_PER_NUMBER = 20;

function asFigure(given: Value): number | null {
  spend(STEPS_PER_NUMBER);
  const value = present(given);
  if (value === null || isNumeric(value)) return value === null ? null : Number(value);

  const cure = Array.isArray(value) ? 'sum it up, as with mean(…)' : "compare it, as in x == 'yes'";
  throw new Fault(`must be a number or a boolean, but is ${described(value)}; ${cure}`);
}

/** Null where it rests on an aggregate of nothing, or is `none`. */
function figureOf(formula: Formula, stage: Stage): number | null {
  try {
    return compute(formula, stage, undefined, asFigure);
  } catch (error) {
    if (!(error instanceof Refusal && error.fault instanceof NothingFault)) throw error;
    stage.meter.notice?.(
      `is missing although every reply was read: ${error.fault.message}`,
      formula.path,
    );
    return null;
  }
}

export function measured(measures: Assignments, stage: Stage): Record<string, number | null> {
  return Object.fromEntries(measures.map(([name, formula]) => [name, figureOf(formula, stage)]));
}

function doubtRepetition({ path }: RecordStep, stage: Stage): void {
  const message = stage.group
    ? 'each group replaces the value of the one before; in the match, set a variable "for: group", and record its mean after the match'
    : 'each pass replaces the value of the one before; record after the repeat, and to cover all passes, add them up in a variable';
  within([...path, 'record'], stage, undefined, () => doubt(message));
}

/** Each is stored before the next is computed, which may read it. */
export function record(step: RecordStep, stage: Stage): void {
  if (stage.recorded.has(step)) doubtRepetition(step, stage);
  stage.recorded.add(step);

  for (const [name, formula] of step.values) {
    stage.meter.steps += stage.ledger.state.records.size;
    stage.ledger.add({
      type: 'value.recorded',
      round: stage.round,
      name,
      value: figureOf(formula, stage),
    });
  }
}
