import type { Cell } from '../cells/cell.js';
import {
  isEngineFact,
  isModelReplied,
  type EngineFact,
  type ModelReplied,
} from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import type { Study } from '../study/study.js';
import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { openRound, type Moment, type Replier } from './round-context.js';

/** No episode may run longer, so a study whose `done` never holds fails instead of spending. */
export const MAX_ROUNDS = 10_000;

/** Characters. A longer parameter stands only in the sweep's `cell.added` event. */
const LONGEST_REPEATED_PARAM = 1000;

export interface RoundSetting extends Moment {
  study: Study;
  cell: Cell;
}

export function fold(study: Study, state: unknown, facts: Fact[]): unknown {
  return facts.reduce((now, fact) => {
    if (study.code && isModelReplied(fact)) return study.code.replied(now, fact);
    return isEngineFact(fact) ? now : study.evolve(now, fact);
  }, state);
}

/**
 * Plays one round, and returns its facts in an order that does not depend on timing. `replies` gains
 * each reply as it is read, for a caller that needs them even if the round throws.
 */
export async function runRound(
  setting: RoundSetting,
  state: unknown,
  replier: Replier,
  replies: ModelReplied[] = [],
): Promise<{ facts: Fact[]; state: unknown; done: boolean }> {
  const { study, round } = setting;
  const context = openRound(setting, replier, replies);

  const played = (await study.round(state, context)).map((fact) => study.facts.parse(fact));
  replies.sort(
    (a, b) =>
      Number(a.purpose > b.purpose) - Number(a.purpose < b.purpose) ||
      (a.agent ?? -1) - (b.agent ?? -1) ||
      a.attempt - b.attempt,
  );

  const next = fold(study, state, [...replies, ...played]);
  const done = study.done(next);
  if (played.length === 0 && !done) throw new Error(`round ${round} gave no facts and did not end`);

  const opening = round === 1 ? [started(setting)] : [];
  const closing: EngineFact[] = done ? [{ type: 'episode.completed', rounds: round }] : [];

  return { facts: [...opening, ...replies, ...played, ...closing], state: next, done };
}

export function started({ cell, episode }: Pick<RoundSetting, 'cell' | 'episode'>): EngineFact {
  const brief = Object.entries(isRecord(cell.params) ? cell.params : {}).filter(
    ([name, value]) => name !== 'prompts' && canonical(value).length <= LONGEST_REPEATED_PARAM,
  );
  const params = Object.fromEntries(brief);
  const item = episode.item?.id ?? null;
  const { seed, fork } = episode;
  const origin = fork && { fork: { parent: fork.parent, branch: fork.branches.at(-1) ?? 1 } };
  return { type: 'episode.started', cell: cell.id, params, item, seed, ...origin };
}
