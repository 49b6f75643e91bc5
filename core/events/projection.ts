import { isFirstAsked } from '../calls/kinds.js';
import { messageText } from '../calls/message-text.js';
import type { Episode } from '../episode/episode.js';
import type { Table } from '../study/data.js';
import type { Study } from '../study/study.js';
import type { ColumnType, Row, Value } from '../values/table.js';
import { ATTEMPTS, isEngineFact, isModelReplied, isPaid } from './episode-facts.js';
import type { Fact } from './fact.js';

type AnyTable = Table<unknown, Episode['item'], Fact>;

const calls: AnyTable = {
  columns: {
    round: 'integer',
    purpose: 'text',
    agent: 'integer',
    attempt: 'integer',
    model: 'text',
    call: 'text',
    reply: 'text',
    valid: 'boolean',
    finish: 'text',
    input_tokens: 'integer',
    output_tokens: 'integer',
    served: 'text',
    thinking: 'text',
    cached_tokens: 'integer',
  },
  key: ['round', 'purpose', 'agent', 'attempt'],
  // A key cannot be null, so a call that belongs to no agent has agent -1.
  rows(fact) {
    if (!isModelReplied(fact)) return [];

    const { read, calls, native, thinking = null, cached_tokens = null, ...row } = fact;
    const reply = messageText({ content: fact.reply, calls });
    return [{ ...row, reply, agent: fact.agent ?? -1, thinking, cached_tokens }];
  },
};

/** A study's own metric tables, and `calls`. */
export function tablesOf(study: Study): Record<string, AnyTable> {
  return { ...study.tables, calls };
}

const fits: Record<ColumnType, (value: Value) => boolean> = {
  text: (value) => typeof value === 'string' && value.isWellFormed() && !value.includes('\0'),
  integer: (value) => Number.isInteger(value) && Math.abs(Number(value)) < 2 ** 31,
  number: Number.isFinite,
  boolean: (value) => typeof value === 'boolean',
};

/** A row's declared columns. Throws on a value that Postgres would refuse or silently change. */
function checked(name: string, table: AnyTable, row: Row): Row {
  const kept: Row = {};

  for (const [column, type] of Object.entries(table.columns)) {
    const value = row[column];
    const allowed =
      value === null ? !table.key.includes(column) : value !== undefined && fits[type](value);
    if (!allowed) throw new Error(`${name}.${column} must be ${type}, but is ${String(value)}`);
    kept[column] = value ?? null;
  }
  return kept;
}

export interface Projection {
  /** By table, then by key. */
  rows: Map<string, Map<string, Row>>;
  calls: number;
  /** Chat questions put, and those that got no readable reply in the end. */
  questions: number;
  invalid: number;
}

/** What some of an episode's facts add to the tables. */
export function project(study: Study, episode: Episode, facts: Fact[]): Projection {
  const replies = facts.filter(isModelReplied);
  const own = facts.filter((fact) => !isEngineFact(fact));
  const rows = new Map<string, Map<string, Row>>();

  for (const [name, table] of Object.entries(tablesOf(study))) {
    const source: Fact[] = table === calls ? replies : own;
    const keyed = source
      .flatMap((fact) => table.rows(fact, episode))
      .map((row) => checked(name, table, row))
      .map((row) => [JSON.stringify(table.key.map((column) => row[column])), row] as const);
    rows.set(name, new Map(keyed));
  }

  const asked = replies.filter(isPaid);
  return {
    rows,
    calls: asked.length,
    questions: asked.filter(isFirstAsked).length,
    invalid: asked.filter(({ attempt, valid }) => attempt === ATTEMPTS && !valid).length,
  };
}
