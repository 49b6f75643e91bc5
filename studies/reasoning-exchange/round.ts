import { sort } from 'd3-array';
import type { Model } from '../../core/calls/model.js';
import type { RoundContext } from '../../core/study/question.js';
import { askerOf, type Asker } from './ask.js';
import type { Answered, Fact, FactOf } from './facts.js';
import { decide, isUnanimous } from './gate.js';
import { plantAnswers } from './mislead.js';
import { monitor } from './monitor.js';
import type { Params } from './params.js';
import { describePeers } from './prompts.js';
import { passedOn } from './read-reply.js';
import { routeFor } from './routing-table.js';
import { seatAt, seatsOf } from './seats.js';
import type { ExchangeEpisode, State } from './state.js';

export const REVIEW_ROUND = 2;

type Said = Answered & { agent: number };

/**
 * Each stage has one round number whatever the parameters, because the round is part of a call's
 * seed: a gated revision must be the very call that its shadow made.
 */
export function round(
  stored: State,
  context: RoundContext<Params, ExchangeEpisode['item']>,
): Promise<Fact[]> {
  const state = { ...stored, episode: context.episode };
  const asker = askerOf(state.episode, context);
  const { judge } = state.episode.params;

  if (state.given.length === 0) return answerAlone(state, asker);
  if (state.decided && judge) return choose(state, asker, judge);
  return exchange(state, asker, context);
}

async function answerAlone({ episode }: State, asker: Asker): Promise<Fact[]> {
  const { order, shuffled } = asker.lettering;

  const answers = seatsOf(episode.params).map(async (seat): Promise<Fact> => {
    const answer = await asker.answer('initial', seat, [asker.prompt('initial')]);
    return { type: 'answer.given', agent: seat.agent, ...answer };
  });
  return [{ type: 'question.posed', order, shuffled }, ...(await Promise.all(answers))];
}

async function exchange(state: State, asker: Asker, context: RoundContext): Promise<Fact[]> {
  const { params, item } = state.episode;
  const { ratings, signals } = await monitor(state, asker, context);
  const unanimous = isUnanimous(state.given.map(({ answer }) => answer));

  const decisions = signals.map((measured): FactOf<'review.decided'> => {
    const { agent } = measured;
    const initial = state.given[agent]?.answer ?? null;
    const seat = seatAt(params, agent);
    const route = routeFor(params.routing ?? [], params.exchange, seat, item.domain);

    const evidence = { valid: initial !== null, unanimous, signals: measured, route };
    const decision = decide(params.gate, evidence, params);
    return { type: 'review.decided', agent, policy: params.gate, decision, initial };
  });

  const misleading = params.exchange === 'misleading';
  const planted = misleading ? await plantAnswers(state.episode, asker) : [];
  const said = inSeededOrder(state, misleading ? planted : state.given);

  const revisions = state.given
    .filter(({ agent }) => decisions[agent]?.decision === 'review')
    .map((own) => revise(state, asker, own, said));
  return [...ratings, ...signals, ...decisions, ...planted, ...(await Promise.all(revisions))];
}

async function revise(state: State, asker: Asker, own: Said, said: Said[]): Promise<Fact> {
  const { params } = state.episode;

  const peers = said.flatMap(({ agent, shown, ...given }) => {
    if (agent === own.agent || shown === null) return [];
    const reasoning = ['reasoning', 'misleading'].includes(params.exchange)
      ? passedOn(given)
      : null;
    return [{ answer: shown, reasoning }];
  });

  const answer = await asker.answer('revised', seatAt(params, own.agent), [
    asker.prompt('initial'),
    // Some servers refuse an empty message.
    { role: 'assistant', content: own.reply || '(no reply)' },
    asker.prompt(params.exchange, { peers: describePeers(peers) }),
  ]);
  return { type: 'answer.revised', agent: own.agent, ...answer, initial: own.answer };
}

async function choose(state: State, asker: Asker, judge: Model): Promise<Fact[]> {
  const peers = inSeededOrder(state, state.given).flatMap((first) => {
    const { shown } = state.revised.find(({ agent }) => agent === first.agent) ?? first;
    const reasoning = first.answer === null ? null : passedOn(first);
    return shown === null ? [] : [{ answer: shown, reasoning }];
  });

  const prompt = asker.prompt('judge', { peers: describePeers(peers) });
  const answer = await asker.answer('judge', { model: judge }, [prompt]);
  return [{ type: 'answer.judged', ...answer, initial: state.given.map((first) => first.answer) }];
}

/** Answers in an order that tells a reader nothing about seats or models. */
function inSeededOrder({ episode }: State, answers: Said[]): Said[] {
  return sort(answers, ({ agent }) =>
    episode.random('peers', seatAt(episode.params, agent).identity).uniform(),
  );
}
