import type { DataRow } from '../../core/items/read-rows.js';
import { SHARED_TABLES } from '../../core/study/common-tables.js';
import type { Table } from '../../core/study/data.js';
import type { ColumnType, Row, Value } from '../../core/values/table.js';
import { storable } from '../../core/values/text.js';
import { fieldText, type PythonFact } from './facts.js';
import type { Params } from './params.js';

function typeOf(value: Value): ColumnType | 'none' {
  if (value === null) return 'none';
  if (typeof value !== 'number') return typeof value === 'string' ? 'text' : 'boolean';
  return Number.isInteger(value) && Math.abs(value) < 2 ** 31 ? 'integer' : 'number';
}

function namesIn(fact: PythonFact): Row[] {
  const figure = (of: string, name: string, position: number): Row => ({
    of,
    name,
    position,
    type: 'number',
  });

  if (fact.type === 'value.recorded') return [figure('records', fact.name, fact.position)];
  if (fact.type === 'episode.returned') {
    return Object.entries(fact.measures).map(([name, value], at) => ({
      ...figure('measures', name, at),
      type: fact.booleans.includes(name) ? 'boolean' : typeOf(value),
    }));
  }
  if (fact.type !== 'row.logged') return [];

  return Object.entries({ round: fact.round, ...fact.row }).map(([name, value], position) => ({
    of: fact.table,
    name,
    position,
    type: typeOf(value),
  }));
}

const text = (value: string | null): string | null => value && storable(value);

export const tables: Record<string, Table<Params, DataRow | null, PythonFact>> = {
  measures: {
    columns: { measure: 'text', value: 'number' },
    key: ['measure'],
    rows: (fact) =>
      Object.entries(fact.type === 'episode.returned' ? fact.measures : {}).map(
        ([measure, value]) => ({ measure, value }),
      ),
  },

  records: {
    columns: { round: 'integer', measure: 'text', value: 'number' },
    key: ['round', 'measure'],
    rows: (fact) => (fact.type === 'value.recorded' ? [{ ...fact, measure: fact.name }] : []),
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
      name: 'text',
      by_rule: 'boolean',
    },
    key: ['round', 'step', 'agent', 'field'],
    rows(fact) {
      if (fact.type !== 'agent.acted') return [];

      const { round, step, agent, role, valid, name, call } = fact;
      const whose = {
        round,
        step,
        agent,
        role: text(role),
        valid,
        name: text(name),
        by_rule: call === null,
      };
      return fact.fields.map((field) => ({
        ...whose,
        field: text(field.name),
        value: text(fieldText(field.value)),
        heard_by: '[]',
      }));
    },
  },

  tool_calls: {
    columns: {
      round: 'integer',
      place: 'integer',
      agent: 'integer',
      name: 'text',
      step: 'text',
      tool: 'text',
      arguments: 'text',
      result: 'text',
      error: 'text',
      call: 'text',
    },
    key: ['round', 'place'],
    rows: (fact) =>
      fact.type === 'tool.called'
        ? [{ ...fact, name: text(fact.name), result: text(fact.result), error: text(fact.error) }]
        : [],
  },

  messages: {
    columns: {
      round: 'integer',
      place: 'integer',
      agent: 'integer',
      sender: 'text',
      to: 'text',
      text: 'text',
    },
    key: ['round', 'place'],
    rows: (fact) =>
      fact.type === 'message.told'
        ? [
            {
              ...fact,
              sender: text(fact.sender),
              to: JSON.stringify(fact.to),
              text: text(fact.text),
            },
          ]
        : [],
  },

  logs: {
    columns: { log: 'text', round: 'integer', place: 'integer', row: 'text' },
    key: ['log', 'round', 'place'],
    rows: (fact) =>
      fact.type === 'row.logged'
        ? [{ ...fact, log: fact.table, row: JSON.stringify(fact.row) }]
        : [],
  },

  names: {
    columns: { of: 'text', name: 'text', type: 'text', position: 'integer' },
    key: ['of', 'name', 'type'],
    rows: namesIn,
  },
};

/** No table of a user's own may have one of these. */
export const TAKEN_NAMES = [...Object.keys(tables), ...SHARED_TABLES];
