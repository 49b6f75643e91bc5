import { episodeAt } from '../../core/fork/lineage.js';
import type { Table } from '../../core/study/data.js';
import type { GameFact } from './facts.js';
import { playersOf } from './models.js';
import type { Params } from './params.js';

export const tables: Record<string, Table<Params, null, GameFact>> = {
  actions: {
    columns: {
      round: 'integer',
      agent: 'integer',
      action: 'text',
      amount: 'integer',
      payoff: 'number',
      valid: 'boolean',
      observed: 'text',
      agent_model: 'text',
    },
    key: ['round', 'agent'],
    rows(fact, episode) {
      if (fact.type !== 'agent.acted') return [];

      const { round, agent, action, payoff, valid } = fact;
      const amount = typeof action === 'number' ? action : null;
      const observed = JSON.stringify(fact.observed);
      const agent_model = playersOf(episodeAt(episode, round))[agent]?.name ?? null;
      return [
        { round, agent, action: String(action), amount, payoff, valid, observed, agent_model },
      ];
    },
  },

  welfare_rounds: {
    columns: {
      round: 'integer',
      welfare: 'number',
      discounted_welfare: 'number',
      link_count: 'integer',
      summary_text: 'text',
      summary_value: 'number',
    },
    key: ['round'],
    rows(fact) {
      if (fact.type !== 'round.settled') return [];

      const { type, summary, ...figures } = fact;
      return [{ ...figures, summary_text: summary.text, summary_value: summary.value }];
    },
  },

  welfare: {
    columns: { seed: 'integer', discounted_welfare: 'number', total_welfare: 'number' },
    key: [],
    rows: (fact, { seed }) => (fact.type === 'game.ended' ? [{ seed, ...fact }] : []),
  },

  networks: {
    columns: {
      link_count: 'integer',
      spectral_gap: 'number',
      modularity: 'number',
      degree_spread: 'number',
      concentration: 'number',
    },
    key: [],
    // A manager has no one network.
    rows: (fact, { params }) =>
      fact.type === 'game.started' && !params.manager ? [fact.network] : [],
  },
};
