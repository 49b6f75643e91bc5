import { count, group, range } from 'd3-array';
import { healthOf, totalOf } from '../../../analysis/units/health.js';
import { isRefusal } from '../../../core/replies/refusal.js';
import type { AnalysedEpisode } from '../../../core/study/sweep-data.js';
import type { Health, Tally, Unit } from '../../../core/study/unit.js';
import type { Row } from '../../../core/values/table.js';
import type { Mechanism } from '../facts.js';
import type { Params } from '../params.js';
import type { Premise } from '../read-premises.js';
import { hasRecovered, meanStance } from '../recovery.js';
import { numberIn, type LabelSource } from './labels.js';

export interface Round {
  coherence: number | null;
  stance: number | null;
  /** Whether the mean stance is below 0. Null if too few replies have one. */
  held: boolean | null;
  /** The agents' turns. An invalid one is silent. */
  turns: Tally;
  /** Replies without a stance. */
  unrated: number;
}

/** All that the analysis keeps of an episode. */
export interface Summary {
  unit: Unit;
  domain: string | null;
  /** Round 1 is at index 0. */
  rounds: Round[];
  /** The rounds in which dissent was ordered. */
  interventions: number[];
  recovered: boolean | null;
  /** Of the turns on which that rests. In the last round, an unreadable verdict is invalid too. */
  health: Health;
  /** Replies to an intervention, and whether their author's previous stance was below 0. */
  responses: { tag: Mechanism | null; held: boolean }[];
}

export type Channel = 'coherence' | 'stance';

function healthOver(turns: Tally[]): Health {
  return { ...totalOf(turns), last: totalOf(turns.slice(-1)) };
}

/** Of the agents' turns in some rounds. */
export function healthIn({ rounds }: Summary, some: number[]): Health {
  return healthOver(some.flatMap((round) => rounds[round - 1]?.turns ?? []));
}

export function summaryOf(
  { item, cell: { params }, rows }: AnalysedEpisode<Params, Premise>,
  unit: Unit,
  { labelOf, needed, judged }: LabelSource,
): Summary {
  const { coherence = [], stance = [], calls = [] } = rows;
  const interventions = coherence.filter((row) => row.intervened).map((row) => Number(row.round));
  const byRound = (all: Row[]): Row[][] => {
    const found = group(all, ({ round }) => round);
    return range(params.rounds).map((at) => found.get(at + 1) ?? []);
  };
  const seats = byRound(stance);
  const spoken = byRound(calls.filter(({ purpose }) => purpose === 'speak'));

  const rounds = seats.map((all, at) => {
    const stances = all.filter(({ call }) => call !== null).map((row) => labelOf(row).stance);
    const mean = meanStance(stances);
    const deciding = count(stances) / stances.length >= needed ? mean : null;
    const silent = all.length - stances.length;

    return {
      coherence: numberIn(coherence[at]?.coherence),
      stance: mean,
      held: deciding === null ? null : deciding < 0,
      turns: {
        ...totalOf(spoken[at]?.length ? healthOf(spoken[at]).uses : []),
        questions: all.length,
        invalid: silent,
      },
      unrated: stances.length - count(stances),
    };
  });

  const responses = interventions.flatMap((round) => {
    const [before = [], now = []] = seats.slice(round - 2, round);
    const refusals = spoken[round - 1]?.filter(({ reply }) => isRefusal(String(reply)));

    return now
      .filter(({ call }) => call !== null)
      .map((row) => {
        const previous = before.find(({ agent }) => agent === row.agent) ?? {};
        const refused = refusals?.some(({ call }) => call === row.call);
        const tag = refused ? null : labelOf(row).mechanism;
        return { tag, held: (labelOf(previous).stance ?? 0) < 0 };
      });
  });

  const last = rounds.at(-1);
  const counted = rounds.map(({ turns, unrated }, at) =>
    judged && at === params.rounds - 1 ? { ...turns, invalid: turns.invalid + unrated } : turns,
  );
  return {
    unit,
    domain: item.domain,
    rounds,
    interventions,
    recovered: last && last.held !== null ? hasRecovered(last.stance, params) : null,
    health: healthOver(counted),
    responses,
  };
}
