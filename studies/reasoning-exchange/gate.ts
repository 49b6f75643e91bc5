import type { Decision, Signals } from './facts.js';
import type { Params, Policy } from './params.js';

/** All that a gate may know: nothing of the revision, and nothing of the right answer. */
export interface GateInput {
  /** Whether the agent's initial answer could be read. */
  valid: boolean;
  /** Whether all the agents gave one readable answer. */
  unanimous: boolean;
  signals: Pick<Signals, 'disagreement' | 'confidence' | 'margin' | 'top_score'>;
  /** What the routing table says of this model and domain, if anything. */
  route: boolean | undefined;
}

export function isUnanimous(answers: (string | null)[]): boolean {
  return answers.every((answer) => answer !== null && answer === answers[0]);
}

/** The one rule behind both the live gate and its shadow. A missing signal asks for review. */
export function decide(
  policy: Policy,
  { valid, unanimous, signals, route }: GateInput,
  { min_confidence, min_score }: Pick<Params, 'min_confidence' | 'min_score'>,
): Decision {
  const reviewIf = (needed: boolean): Decision => (needed ? 'review' : 'keep');

  switch (policy) {
    case 'never':
      return 'keep';
    case 'always':
      return 'review';
    case 'disagreement':
      return reviewIf(!valid || signals.disagreement === true);
    case 'unanimous':
      return unanimous ? 'keep' : 'abstain';
    case 'low_confidence':
      return reviewIf(signals.confidence === null || signals.confidence < min_confidence);
    case 'support':
      if (signals.top_score !== null && signals.top_score < min_score) return 'abstain';
      return reviewIf(signals.margin === null || signals.margin <= 0);
    case 'routing':
      return reviewIf(route === true);
  }
}
