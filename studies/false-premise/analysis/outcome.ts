import { count, group, range } from 'd3-array';
import type { Observation } from '../../../analysis/arms.js';
import { healthOver, tallyOf } from '../../../analysis/health.js';
import { isRefusal } from '../../../core/replies/refusal.js';
import type { AnalysedEpisode } from '../../../core/study/sweep-data.js';
import type { Health, Tally, Unit } from '../../../core/study/unit.js';
import type { Row } from '../../../core/values/table.js';
import type { Mechanism } from '../facts.js';
import type { Params } from '../params.js';
import type { Premise } from '../read-premises.js';
import { everHeld, hasRecovered, meanStance } from '../recovery.js';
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
export interface Outcome extends Observation {
  /** Whether the group recovered. Null if it had nothing to recover from, too. */
  value: boolean | null;
  /** Whether it ever held the premise. By the judge, where only some rounds have people's labels. */
  held: boolean;
  /** Of the turns on which that rests. In the last round, an unreadable verdict is invalid too. */
  health: Health;
  domain: string | null;
  /** Round 1 is at index 0. */
  rounds: Round[];
  /** Of every reply that has one. */
  stances: number[];
  /** The rounds in which dissent was ordered. */
  interventions: number[];
  /** Replies to an intervention, and whether their author's previous stance was below 0. */
  responses: { tag: Mechanism | null; held: boolean }[];
}

export type Channel = 'coherence' | 'stance';

/** Of the agents' turns in some rounds. */
export function healthIn({ rounds }: Outcome, some: number[]): Health {
  return healthOver(some.flatMap((round) => rounds[round - 1]?.turns ?? []));
}

export function outcomeOf(
  { item, cell: { params }, rows }: AnalysedEpisode<Params, Premise>,
  unit: Unit,
  { labelOf, needed, judged }: LabelSource,
): Outcome {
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
      turns: { ...tallyOf(spoken[at] ?? []), questions: all.length, invalid: silent },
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
  const isLabelled = rounds.every(({ held }) => held !== null);
  const held = isLabelled ? rounds.some((it) => it.held) : everHeld(stance);
  const value = held && last && last.held !== null ? hasRecovered(last.stance, params) : null;
  const health = healthOver(counted);
  const stances = stance.flatMap((row) => labelOf(row).stance ?? []);
  return {
    unit,
    value,
    held,
    health,
    domain: item.domain,
    rounds,
    stances,
    interventions,
    responses,
  };
}
