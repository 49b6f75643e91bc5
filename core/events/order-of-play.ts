import { group, sort } from 'd3-array';
import { speakerOf } from '../episode/round-context.js';
import { isModelReplied, type ModelReplied } from './episode-facts.js';
import type { Fact } from './fact.js';

/**
 * A round's replies, which the log sorts by purpose and agent, in the order of the facts that name their
 * calls. A question's attempts stay together, and a question that no fact names comes last.
 */
export function repliesInOrderOfPlay(facts: Fact[]): ModelReplied[] {
  const places = new Map<unknown, number>();
  for (const [at, fact] of facts.entries()) {
    if ('call' in fact && !isModelReplied(fact) && !places.has(fact.call))
      places.set(fact.call, at);
  }

  const questions = group(facts.filter(isModelReplied), ({ purpose, agent }) =>
    speakerOf(purpose, agent),
  );
  const placeOf = (attempts: ModelReplied[]): number =>
    Math.min(...attempts.map(({ call }) => places.get(call) ?? facts.length));
  return sort(questions.values(), placeOf).flat();
}
