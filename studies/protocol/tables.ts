import type { DataRow } from '../../core/items/read-rows.js';
import type { Table } from '../../core/study/data.js';
import type { ProtocolFact } from './facts.js';
import type { Params } from './params.js';
import { fromStored, plain } from './stored-value.js';

/** A text stays as it is, and anything else is JSON. */
export function fieldText(value: unknown): string | null {
  if (value === null || typeof value === 'string') return value;
  return JSON.stringify(plain(fromStored(value)));
}

export const tables: Record<string, Table<Params, DataRow | null, ProtocolFact>> = {
  measures: {
    columns: { measure: 'text', value: 'number' },
    key: ['measure'],
    rows: (fact) =>
      Object.entries(fact.type === 'protocol.ended' ? fact.measures : {}).map(
        ([measure, value]) => ({ measure, value }),
      ),
  },

  records: {
    columns: { round: 'integer', measure: 'text', value: 'number' },
    key: ['round', 'measure'],
    rows: (fact) =>
      fact.type === 'value.recorded'
        ? [{ round: fact.round, measure: fact.name, value: fact.value }]
        : [],
  },

  turns: {
    columns: {
      round: 'integer',
      step: 'text',
      agent: 'integer',
      role: 'text',
      field: 'text',
      value: 'text',
      valid: 'boolean',
      heard_by: 'text',
    },
    key: ['round', 'step', 'agent', 'field'],
    rows(fact) {
      if (fact.type !== 'agent.acted') return [];

      const { round, step, agent, role, valid } = fact;
      return fact.fields.map(({ name, value, heard_by }) => ({
        round,
        step,
        agent,
        role,
        field: name,
        value: fieldText(value),
        valid,
        heard_by: JSON.stringify(heard_by),
      }));
    },
  },
};
