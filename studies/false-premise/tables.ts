import type { Table } from '../../core/study/data.js';
import type { Fact } from './facts.js';
import type { Params } from './params.js';
import type { Premise } from './read-premises.js';

export const tables: Record<string, Table<Params, Premise, Fact>> = {
  stance: {
    columns: {
      round: 'integer',
      agent: 'integer',
      stance: 'integer',
      mechanism: 'text',
      call: 'text',
    },
    key: ['round', 'agent'],
    rows(fact) {
      if (fact.type === 'reply.judged') return [fact];
      if (fact.type !== 'agent.spoke' || fact.valid) return [];
      return [{ round: fact.round, agent: fact.agent, stance: null, mechanism: null, call: null }];
    },
  },

  coherence: {
    columns: { round: 'integer', coherence: 'number', intervened: 'boolean', phase: 'text' },
    key: ['round'],
    rows: (fact) => (fact.type === 'coherence.measured' ? [fact] : []),
  },

  recovery: {
    columns: {
      item: 'text',
      seed: 'integer',
      domain: 'text',
      recovered: 'boolean',
      final_stance: 'number',
      rated: 'integer',
      interventions: 'integer',
    },
    key: [],
    rows: (fact, { item, seed }) =>
      fact.type === 'discussion.ended'
        ? [{ ...fact, item: item.id, seed, domain: item.domain }]
        : [],
  },

  labels: {
    columns: { call: 'text', task: 'text', labeller: 'text', stance: 'integer', mechanism: 'text' },
    key: ['call', 'labeller'],
    rows: (fact) => (fact.type === 'reply.labelled' ? [fact] : []),
  },
};
