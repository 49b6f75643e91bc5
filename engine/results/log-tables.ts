import { LRUCache } from 'lru-cache';
import { rowsWithKeys } from '../../adapters/postgres/metric-rows.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Episode } from '../../core/episode/episode.js';
import { isEngineFact } from '../../core/events/episode-facts.js';
import { repliesInOrderOfPlay } from '../../core/events/order-of-play.js';
import { tablesOf } from '../../core/events/projection.js';
import type { LogTable } from '../../core/study/data.js';
import type { Columns, ColumnType, Row, Value } from '../../core/values/table.js';
import type { TablePage } from '../../core/views/cells.js';
import { studyOf, type Context } from '../context.js';
import { logCursor, logPage, roundRows, type LogSource } from './log-rows.js';

interface Query {
  after?: string | undefined;
  limit: number;
}

/** A page of a metric table in the order of play, which only the log knows. */
export async function pageInOrderOfPlay(
  context: Context,
  sweep: SweepRow,
  table: string,
  { after, limit }: Query,
): Promise<Omit<TablePage, 'columns'>> {
  const study = studyOf(context, sweep);
  const projected = tablesOf(study)[table];
  const reader: LogSource['reader'] = (episode) => (facts) => () => {
    const played =
      table === 'calls' ? repliesInOrderOfPlay(facts) : facts.filter((it) => !isEngineFact(it));
    return played.flatMap((fact) => projected?.rows(fact, episode) ?? []);
  };

  const source = { reader, remembers: false };
  const { rows, next } = await logPage(context, sweep, source, logCursor(sweep, after), limit);
  return { rows: await rowsWithKeys(context.db, { study, sweep: sweep.name, table }, rows), next };
}

/** Each holds the values of those before it. */
const TYPES: ColumnType[] = ['boolean', 'integer', 'number', 'text'];

function rankOf(value: Value): number {
  if (value === null) return -1;
  if (typeof value !== 'number')
    return TYPES.indexOf(typeof value === 'string' ? 'text' : 'boolean');
  return TYPES.indexOf(Number.isInteger(value) && Math.abs(value) < 2 ** 31 ? 'integer' : 'number');
}

function asType(value: Value, type: ColumnType): Value {
  if (value === null || type === 'boolean') return value;
  return type === 'text' ? String(value) : Number(value);
}

async function columnsIn(rounds: AsyncIterable<{ rows: Row[] }>): Promise<Columns> {
  const ranks = new Map<string, number>();
  for await (const { rows } of rounds) {
    for (const [name, value] of rows.flatMap((row) => Object.entries(row)))
      ranks.set(name, Math.max(ranks.get(name) ?? -1, rankOf(value)));
  }
  return Object.fromEntries([...ranks].map(([name, rank]) => [name, TYPES[rank] ?? 'text']));
}

/** They take a pass over the whole log, which the first page makes for the rest. */
const knownColumns = new LRUCache<string, Columns>({ max: 100 });

export async function logTablePage(
  context: Context,
  sweep: SweepRow,
  [name, table]: [string, LogTable<unknown, Episode['item']>],
  { after, limit }: Query,
): Promise<TablePage> {
  const source = { reader: table.reader, remembers: true };
  const from = logCursor(sweep, after);
  const start = {
    ...logCursor(sweep, undefined),
    position: Math.min(from.position, sweep.position),
  };

  const key = `${sweep.creation} ${name} ${start.position}`;
  const found =
    knownColumns.get(key) ?? (await columnsIn(roundRows(context, sweep, source, start)));
  knownColumns.set(key, found);

  const columns = { ...found, ...table.columns };
  const typed = (row: Row): Row => {
    const cells = Object.entries(columns).map(([column, type]) => [
      column,
      asType(Object.hasOwn(row, column) ? (row[column] ?? null) : null, type),
    ]);
    return { episode: row.episode, ...Object.fromEntries(cells) };
  };
  const { rows, next } = await logPage(context, sweep, source, from, limit);
  return { columns, rows: rows.map(typed), next };
}
