import { sum } from 'd3-array';
import type { Comparison } from '../../../analysis/compare.js';
import { listed, warningsOn } from '../../../analysis/wording.js';
import { suggest } from '../../../core/input/errors.js';
import type { Decision } from '../facts.js';
import type { Policy } from '../params.js';
import type { Question } from '../questions/question.js';
import { standing, type Case, type Usage } from './cases.js';
import { compareOn, type Change } from './change.js';
import type { Options } from './options.js';

const READ_PEERS: Policy[] = ['disagreement', 'unanimous', 'support'];

/** What one answer needs under a policy, beyond the model's own first answer. */
export function reviewUsage({ usage, params }: Case, policy: Policy, decision: Decision): Usage[] {
  const reviewed = decision === 'review';
  const needsPeers = READ_PEERS.includes(policy) || (reviewed && params.exchange !== 'self');

  return [
    ...(needsPeers ? [usage.peers] : []),
    ...(policy === 'support' ? [usage.monitor] : []),
    ...(reviewed ? [usage.revision] : []),
  ];
}

export function reviewCalls(entry: Case, policy: Policy, decision: Decision): number {
  return sum(reviewUsage(entry, policy, decision), ({ calls }) => calls);
}

/** The user's weight for a question: by its severity, else its domain, else `other`. */
function weightOf(weight: Options['value'], { severity, domain }: Question): number | undefined {
  if (typeof weight === 'number') return weight;

  const key = [severity, domain, 'other'].find((k) => k !== null && Object.hasOwn(weight, k));
  return key ? weight[key] : undefined;
}

/** The value of a fix or the cost of a break, less the cost of review. An abstention is neither. */
export function netValue(
  entry: Case,
  policy: Policy,
  decision: Decision,
  options: Options,
): number {
  const change = Number((standing(entry, decision) ?? entry.initial).right) - +entry.initial.right;
  const weight = weightOf(change > 0 ? options.value : options.cost, entry.item) ?? 1;
  return change * weight - options.review_cost * reviewCalls(entry, policy, decision);
}

export function isWeighted({ value, cost, review_cost }: Options): boolean {
  return value !== 1 || cost !== 1 || review_cost !== 0;
}

/** The test of a net value per answer. At the default weights that is the change in accuracy. */
export function worthTest(
  change: Change,
  worth: (entry: Case) => number,
  options: Options,
): Comparison {
  if (!isWeighted(options)) return change.test;

  const test = compareOn('net value', change, (_, side, it) => (side === 'after' ? worth(it) : 0));
  // Unequal weights make the totals lopsided under no effect, which joint sign flips must not be given.
  return { ...test, scores: undefined };
}

/** A misspelt category would otherwise leave its questions at the weight 1 unnoticed. */
export function weightWarnings(options: Options, items: Question[]): string[] {
  const categories = items.flatMap(({ severity, domain }) => [severity, domain]);
  const known = [...new Set(categories)].filter((category) => category !== null);

  return (['value', 'cost'] as const).flatMap((name) => {
    const weight = options[name];
    const unknown = Object.keys(weight).filter((key) => key !== 'other' && !known.includes(key));
    const unweighted = items.filter((item) => weightOf(weight, item) === undefined);
    const lacking = new Set(unweighted.map((item) => item.severity ?? item.domain ?? 'none'));

    return warningsOn(
      name,
      ...unknown.map(
        (it) => `no question has the severity or domain "${it}"; ${suggest(it, known)}`,
      ),
      unweighted.length > 0 &&
        `${unweighted.length} of ${items.length} questions have no weight (such as ${listed([...lacking].slice(0, 5))}) and count as 1; set ${name}.other to change that.`,
    );
  });
}
