// What a fork does to one parent, checked against that parent's log.
import { range, sum } from 'd3-array';
import type { EpisodeRow } from '../../adapters/postgres/episodes.js';
import { isFirstAsked } from '../../core/calls/kinds.js';
import { askOf, turnNumberOf } from '../../core/calls/tools.js';
import { speakerOf } from '../../core/episode/round-context.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { agentText, type SeatOrName } from '../../core/fork/agents.js';
import { branchEpisode } from '../../core/fork/branches.js';
import type { Parent } from '../../core/fork/parent.js';
import type { Forked } from '../../core/fork/precedent.js';
import type { ForkOrder } from '../../core/fork/request.js';
import {
  armsOf,
  changesOf,
  checkForgetting,
  forkedCell,
  NoSuchMoment,
  purposeOf,
  seatedModel,
  seatOf,
} from '../../core/fork/treat.js';
import { forcing, type Change, type Treatment } from '../../core/fork/treatment.js';
import { InputError } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import { canonical } from '../../core/values/hash.js';
import { counted } from '../../core/values/text.js';
import type { Context, EpisodeSetting } from '../context.js';
import { callsIn } from './parent-log.js';
import { presentModel, tryChange, tryReply, type Trial } from './trial.js';

/** Characters. They are part of one event, which must fit in a Kafka message. */
const LONGEST_PRECEDING = 200_000;

export interface PlayedParent {
  parent: Parent;
  head: EpisodeRow;
  setting: EpisodeSetting;
  rounds: Fact[][];
}

export interface Treated {
  treatments: Treatment[];
  /** With a forced reply, the speakers of its round who were asked before it came. */
  preceding?: string[];
  /** With a forced reply, the turn that it takes in this parent. */
  purpose?: string;
  warnings?: string[];
}

/** Throws unless two parents of one cell get the same treatment, as their branches share cells. */
function refuseUnlike(change: Change, other: Change, { agent, agent_name }: ForkOrder): void {
  const [ask, otherAsk] = [change.reply, other.reply];

  if (ask?.agent !== otherAsk?.agent)
    throw new InputError(`${agent_name} has different seats in the episodes; name them`);
  if (ask?.purpose !== otherAsk?.purpose) {
    throw new InputError(
      `agent ${ask?.agent} had the step "${ask?.purpose}", and in other episodes "${otherAsk?.purpose}"; choose one with --step`,
    );
  }
  if (canonical(change.seat) !== canonical(other.seat)) {
    throw new InputError(
      `${agentText(agent ?? agent_name ?? '')} has different models in the episodes; give a whole one with --set model=…, or name the episodes`,
    );
  }
}

/** An earlier fork forced the turn after an agent's tool calls. Drawn anew, the agent may never reach it. */
function expectForcedTurns({ episode }: EpisodeSetting, round: number, kept: string[] = []): void {
  for (const { reply, round: forcedIn } of episode.fork?.treatments ?? []) {
    if (!reply || forcedIn < round) continue;

    const [ask, turn] = [askOf(reply.purpose), turnNumberOf(reply.purpose)];
    const before = speakerOf(turn === 2 ? ask : `${ask}/${turn - 1}`, reply.agent);
    if (turn === 1 || (forcedIn === round && kept.includes(before))) continue;

    throw new InputError(
      `in round ${forcedIn}, agent ${reply.agent} called tools before its forced reply. This fork would draw those calls anew, and could lose that reply; fork a later moment`,
    );
  }
}

/** Gives a function that treats each parent in turn. It contacts no model, and throws an InputError. */
export function treating(
  context: Context,
  study: Study,
  sweep: Forked & { name: string },
  order: ForkOrder,
): (played: PlayedParent) => Promise<Treated> {
  const { reply: text, forget, set = {} } = order;
  const agent = order.agent ?? order.agent_name;
  /** By the parents' cell, that of its first parent. */
  const changes = new Map<string, Change>();

  async function trialOf({ head, rounds }: PlayedParent, round: number): Promise<Trial> {
    const calls = await callsIn(context, head, rounds.slice(round - 1, round));
    return { study, round, past: rounds.slice(0, round - 1).flat(), calls };
  }

  async function reseating(
    played: PlayedParent,
    round: number,
    agent: SeatOrName,
  ): Promise<Change> {
    if (!study.agentsIn) {
      throw new InputError(
        `another model in one seat is for protocols and Python episodes. In ${study.name}, leave out --agent to set a parameter`,
      );
    }

    const facts = played.rounds.flat();
    const seat = seatOf(study, facts, agent, '--agent');
    const ask = facts
      .filter(isModelReplied)
      .find((it) => it.agent === seat && it.round >= round && isFirstAsked(it));
    if (!ask) {
      throw new NoSuchMoment(
        `no model is asked as ${agentText(agent)} from round ${round} on, and none can take over from a rule`,
      );
    }

    const present =
      'model' in set
        ? undefined
        : await presentModel(await trialOf(played, ask.round), played.setting, seat);
    return { seat: { agent, model: { ...seatedModel(study, set, present, sweep) } } };
  }

  async function changeOf(
    played: PlayedParent,
    round: number,
  ): Promise<Change & { warnings?: string[] }> {
    const { setting, rounds } = played;
    const [facts, own] = [rounds.flat(), rounds[round - 1]];
    if (!own) {
      throw new NoSuchMoment(
        `there is no round ${round}; it has ${counted(rounds.length, 'round')}, counted from 1`,
      );
    }

    if (forget) {
      checkForgetting(study, facts, round, forget);
      return { forget };
    }
    if (agent === undefined) {
      const { cell } = setting;
      return changes.get(cell.id) ?? changesOf(study, { cell, facts }, round, set, sweep);
    }
    if (text === undefined) return reseating(played, round, agent);

    const seat = seatOf(study, facts, agent, '--agent');
    return {
      reply: { agent: seat, purpose: purposeOf(study, own, { ...order, agent: seat }), text },
    };
  }

  return async (played) => {
    const { parent, setting, rounds } = played;
    const { round } = order;
    if (round === 'all') {
      if (study.code) expectForcedTurns(setting, 1);
      const from = (at: number): Treatment => ({
        sweep: sweep.name,
        round: at,
        resampled: at,
        arm: null,
      });
      return { treatments: range(1, rounds.length + 1).map(from) };
    }

    const { warnings = [], ...change } = await changeOf(played, round);
    const { purpose = '' } = change.reply ?? {};
    // Parents reach an ask's answer in different turns, so their cell names only the ask.
    const isAnswer = study.code && askOf(order.step ?? '') === (order.step ?? '');
    const shared = isAnswer ? forcing(change, askOf(purpose)) : change;
    const first = changes.get(parent.cell);
    if (first) refuseUnlike(shared, first, order);
    else changes.set(parent.cell, shared);

    const treatments = armsOf(sweep.name, round, shared);
    const armOf = (treatment: Treatment): EpisodeSetting => {
      const cell = forkedCell(setting.cell, forcing(treatment, purpose));
      return { cell, episode: branchEpisode(cell, setting.episode.item, { parent, number: 1 }) };
    };
    const arms = { control: armOf(treatments[0]), treated: armOf(treatments[1]) };

    if (change.reply) {
      const preceding = await tryReply(await trialOf(played, round), arms.treated, change.reply);
      if (study.code) expectForcedTurns(setting, round, preceding);
      if (sum(preceding, ({ length }) => length) <= LONGEST_PRECEDING)
        return { treatments, preceding, purpose };
      throw new InputError(
        `round ${round} has ${counted(preceding.length, 'ask')} before that reply, which is too many to keep; force an earlier one`,
      );
    }
    if (study.code) expectForcedTurns(setting, round);
    if (first) return { treatments };

    const doubts = await tryChange(await trialOf(played, round), arms, forget);
    return { treatments, warnings: [...warnings, ...doubts] };
  };
}
