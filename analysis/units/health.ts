import { flatGroup, group, max, sum } from 'd3-array';
import { ATTEMPTS } from '../../core/events/episode-facts.js';
import { isCut, isRefused } from '../../core/replies/ending.js';
import { isRefusal } from '../../core/replies/refusal.js';
import type { Health, Tally, Unit } from '../../core/study/unit.js';
import type { Row } from '../../core/values/table.js';

/** Rows of the table `calls`, a list for each chat question. */
function questionsIn(calls: Row[]): Row[][] {
  const chats = calls.filter(({ finish }) => finish !== 'embed');
  return [...group(chats, ({ round, purpose, agent }) => `${round} ${agent} ${purpose}`).values()];
}

function tallyOf(questions: Row[][]): Tally {
  const having = (test: (call: Row) => boolean): number =>
    sum(questions, (calls) => Number(calls.some(test)));

  return {
    questions: questions.length,
    reasked: having(({ attempt }) => attempt !== 1),
    cut: having(({ finish }) => isCut(String(finish))),
    refused: having(({ finish, reply }) => isRefused(String(finish)) || isRefusal(String(reply))),
    invalid: having(({ attempt, valid }) => attempt === ATTEMPTS && !valid),
  };
}

export function totalOf(tallies: readonly Tally[]): Tally {
  const total = { questions: 0, reasked: 0, cut: 0, refused: 0, invalid: 0 };
  for (const tally of tallies) {
    total.questions += tally.questions;
    total.reasked += tally.reasked;
    total.cut += tally.cut;
    total.refused += tally.refused;
    total.invalid += tally.invalid;
  }
  return total;
}

/** Of one episode's rows of `calls`, or of those among them on which some value rests. */
export function healthOf(calls: Row[]): Pick<Unit, 'health' | 'uses'> {
  const uses = flatGroup(
    questionsIn(calls),
    ([call]) => String(call?.model),
    ([call]) => String(call?.purpose),
  ).map(([model, purpose, questions]) => {
    const lastRound = max(questions, ([call]) => Number(call?.round));
    const last = tallyOf(questions.filter(([call]) => call?.round === lastRound));
    return { use: { model, purpose, ...tallyOf(questions) }, last };
  });

  const all = uses.map(({ use }) => use);
  const health: Health = { ...totalOf(all), last: totalOf(uses.map(({ last }) => last)) };
  return { health, uses: all };
}
