import type { Rehearsal, RehearsedEpisode } from '../../core/episode/rehearse.js';
import { isEngineFact } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import type { Study } from '../../core/study/study.js';
import { canonical } from '../../core/values/hash.js';

/** A study, and a sweep that it has played. */
export interface Trial {
  study: Study;
  rehearsal: Rehearsal;
  played: RehearsedEpisode[];
}

/** Yields what is wrong. */
export type Check = (trial: Trial) => Iterable<string> | AsyncIterable<string>;

/** A value as it comes back from the log: through JSON, with its keys in another order. */
export function stored<T>(value: T): T {
  return JSON.parse(canonical(value));
}

export function ownFacts(facts: Fact[]): Fact[] {
  return facts.filter((fact) => !isEngineFact(fact));
}
