import { sum } from 'd3-array';
import { networkOf } from '../../core/networks/network.js';
import { linksInRound, peakLinks } from '../../core/networks/schedule.js';
import { baselines } from './baselines.js';
import { chooseLinks } from './disclosure/choose-links.js';
import type { AgentActed, GameFact } from './facts.js';
import { playersOf } from './models.js';
import { questionsFor } from './questions.js';
import type { Rulebook } from './rulebook.js';
import { evolve, type GameRound, type State } from './state.js';
import { observedIn, viewsOf } from './view.js';

type Move = Pick<AgentActed, 'action' | 'valid' | 'reply' | 'call'>;

/** All agents choose at once: baseline agents by their rule, the others by asking their model. */
function moves(state: State, context: GameRound, rulebook: Rulebook): Promise<Move[]> {
  const { history } = state;
  const { episode } = context;
  const { kappa, eta, noise } = episode.params;
  const last = history.at(-1);

  const players = playersOf(episode);
  const rules = players.map(({ name }) => baselines.get(name));
  const views = last && rules.some(Boolean) ? viewsOf(last, episode, rulebook.game) : [];
  const questions = rules.every(Boolean) ? [] : questionsFor(state, rulebook);

  return Promise.all(
    players.map(async (model, agent): Promise<Move> => {
      const rule = rules[agent];
      if (rule) {
        const random = context.random('baseline', agent);
        const action = rule({ rulebook, view: views[agent], random, kappa, eta, noise });
        if (!rulebook.actions.includes(action)) {
          throw new Error(`${rulebook.game.name}'s bestReply must give one of its actions`);
        }
        return { action, valid: true, reply: null, call: null };
      }

      const question = questions[agent];
      if (!question) throw new Error(`agent ${agent} has no question`);
      const { value, text, call } = await context.ask({ ...question, model });
      const action =
        value ??
        last?.acts[agent]?.action ??
        context.random('invalid', agent).pick(rulebook.actions);
      return { action, valid: value !== null, reply: text, call };
    }),
  );
}

export async function playRound(
  state: State,
  context: GameRound,
  rulebook: Rulebook,
): Promise<GameFact[]> {
  const { episode, history } = state;
  const { params, seed } = context.episode;
  const { game, setup } = rulebook;
  const { round } = context;
  const facts: GameFact[] = [];

  const hidden = state.hidden ?? game.hidden?.(setup, episode.random('hidden')) ?? {};
  if (round === 1) {
    const network = networkOf(params, peakLinks(params), seed).structure();
    facts.push({ type: 'game.started', hidden, network });
  }

  const chosen = await chooseLinks(state, context, rulebook);
  if (chosen) facts.push(chosen);

  const made = await moves(chosen ? evolve(state, chosen) : state, context, rulebook);
  const actions = made.map(({ action }) => action);
  const { payoffs, summary } = game.play(actions, setup, {
    hidden,
    random: context.random('play'),
  });
  if (payoffs.length !== params.agents || !payoffs.every(Number.isFinite)) {
    throw new Error(`${game.name} must give each of ${params.agents} agents a finite payoff`);
  }

  const network = chosen?.observed ?? observedIn(episode, round);
  for (const [agent, move] of made.entries()) {
    // Adding 0 turns -0 into 0, as JSON would.
    const payoff = (payoffs[agent] ?? NaN) + 0;
    facts.push({
      type: 'agent.acted',
      round,
      agent,
      ...move,
      payoff,
      observed: network[agent] ?? [],
    });
  }

  const welfare = sum(payoffs);
  const discounted_welfare =
    (history.at(-1)?.discounted_welfare ?? 0) + params.discount ** (round - 1) * welfare;
  const link_count = chosen?.link_count ?? linksInRound(params, round);
  facts.push({ type: 'round.settled', round, summary, link_count, welfare, discounted_welfare });

  if (round === params.rounds) {
    const total_welfare = sum(history, (past) => past.welfare) + welfare;
    facts.push({ type: 'game.ended', discounted_welfare, total_welfare });
  }
  return facts;
}
