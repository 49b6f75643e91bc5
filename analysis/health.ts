import { flatGroup, group, max, rollup, sum } from 'd3-array';
import { isSaid } from '../core/calls/kinds.js';
import { UNNAMED } from '../core/calls/served.js';
import { askOf } from '../core/calls/tools.js';
import { ATTEMPTS } from '../core/events/episode-facts.js';
import { isCut, isRefused } from '../core/replies/ending.js';
import { isRefusal } from '../core/replies/refusal.js';
import type { Health, Tally, Unit } from '../core/study/unit.js';
import type { Row } from '../core/values/table.js';
import { listed, percent } from './wording.js';

export const FAULTS = ['reasked', 'cut', 'refused', 'invalid'] as const;
export type Fault = (typeof FAULTS)[number];

export const FAULT_WORDS: Record<Fault, string> = {
  reasked: 're-asked',
  cut: 'cut at the token cap',
  refused: 'refused',
  invalid: 'invalid',
};

export const HIGHEST_SHARE = 0.05;

/** Of some rows of the table `calls`, in which a question has a row for each attempt. */
export function tallyOf(calls: Row[]): Tally {
  const questions = group(calls.filter(isSaid), (it) => `${it.round} ${it.agent} ${it.purpose}`);
  const having = (test: (call: Row) => boolean): number =>
    sum(questions.values(), (attempts) => Number(attempts.some(test)));

  const putAgain = [...questions.values()].filter((own) =>
    own.some(({ attempt }) => attempt !== 1),
  );
  const restated = sum(putAgain, (own) => Number(own.some((it) => it.attempt === 1 && it.valid)));

  return {
    questions: questions.size,
    reasked: putAgain.length - restated,
    restated,
    cut: having(({ finish }) => isCut(String(finish))),
    refused: having(({ finish, reply }) => isRefused(String(finish)) || isRefusal(String(reply))),
    invalid: having(({ attempt, valid }) => attempt === ATTEMPTS && !valid),
  };
}

function totalOf(tallies: readonly Tally[]): Tally {
  const total = { questions: 0, reasked: 0, restated: 0, cut: 0, refused: 0, invalid: 0 };
  for (const key of ['questions', 'restated', ...FAULTS] as const)
    total[key] = sum(tallies, (it) => it[key]);
  return total;
}

/** Of rounds in their order. */
export function healthOver(rounds: readonly Tally[]): Health {
  return { ...totalOf(rounds), last: totalOf(rounds.slice(-1)) };
}

/** Of one episode's rows of `calls`, or of those among them on which some value rests. */
export function healthOf(calls: Row[], toolCalls: Row[] = []): Pick<Unit, 'health' | 'uses'> {
  const toolsBy = group(toolCalls, ({ call }) => call);
  const found = flatGroup(
    calls.filter(isSaid),
    ({ model }) => String(model),
    ({ purpose }) => askOf(String(purpose)),
  ).map(([model, purpose, own]) => {
    const lastRound = max(own, ({ round }) => Number(round));
    const last = tallyOf(own.filter(({ round }) => round === lastRound));
    const called = own.flatMap(({ call }) => toolsBy.get(call) ?? []);
    const tools = {
      toolCalls: called.length,
      toolErrors: sum(called, ({ error }) => Number(error !== null)),
    };
    const tally = tallyOf(own);
    const versions = own.flatMap(({ served }) =>
      served && served !== UNNAMED ? String(served) : [],
    );
    const asks = new Map([[purpose, { ...tally, last }]]);
    const health = { ...tally, last, asks, served: new Map([[model, new Set(versions)]]) };
    return { use: { model, purpose, ...tally, ...tools }, health };
  });

  return { health: together(found.map((it) => it.health)), uses: found.map(({ use }) => use) };
}

/** Of all the replies of these. */
export function together(healths: readonly Health[]): Health {
  const summed = (some: readonly Health[]): Health => ({
    ...totalOf(some),
    last: totalOf(some.map(({ last }) => last)),
  });
  const asks = healths.flatMap((it) => [...(it.asks ?? [])]);
  const served = healths.flatMap((it) => [...(it.served ?? [])]);

  return {
    ...summed(healths),
    asks: rollup(
      asks,
      (own) => summed(own.map(([, health]) => health)),
      ([ask]) => ask,
    ),
    served: rollup(
      served,
      (own) => new Set(own.flatMap(([, versions]) => [...versions])),
      ([model]) => model,
    ),
  };
}

/** Of those of its asks that pass the test. */
export function healthOfAsks(health: Health, test: (ask: string) => boolean = () => true): Health {
  const kept = [...(health.asks ?? [])].filter(([ask]) => test(ask));
  if (kept.length === (health.asks?.size ?? 0)) return health;
  return {
    ...health,
    ...together(kept.map(([, own]) => own)),
    asks: new Map(kept),
    served: health.served ?? new Map(),
  };
}

/** Of the questions put. Null where there were none. */
export function shareOf(fault: Fault | 'restated', tallies: readonly Tally[]): number | null {
  const questions = sum(tallies, (it) => it.questions);
  return questions === 0 ? null : sum(tallies, (it) => it[fault]) / questions;
}

/** Each fault's share, under the names and in the order of the columns of a study's table. */
export function faultShares(tallies: readonly Tally[]): Row {
  const shares = Object.fromEntries(FAULTS.map((fault) => [fault, shareOf(fault, tallies)]));
  const { invalid = null, ...others } = shares;
  return { invalid_share: invalid, ...others };
}

/** One sentence that starts with `name`, if any fault passes 5%. */
export function healthWarnings(name: string, tallies: readonly Tally[]): string[] {
  const high = FAULTS.flatMap((fault) => {
    const share = shareOf(fault, tallies) ?? 0;
    return share > HIGHEST_SHARE ? `${percent(share)} were ${FAULT_WORDS[fault]}` : [];
  });
  return high.length === 0 ? [] : [`${name}: of the replies, ${listed(high)}.`];
}
