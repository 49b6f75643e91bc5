import { randomUUID } from 'node:crypto';
import type { Cause } from '../../core/events/cause.js';
import type { Limits } from '../../core/sweep/file.js';
import type { Primary } from '../../core/sweep/primary.js';
import { LOCKS, type Sql } from './database.js';

/** What is known of a sweep before its first event. */
export interface NewSweep {
  name: string;
  study: string;
  version: number;
  /** The sweep that it scores. */
  scored?: string | undefined;
}

/** A sweep's head, with how far the relay and the projectors have read. */
export interface SweepRow {
  id: number;
  creation: string;
  name: string;
  study: string;
  version: number;
  /** A design is what a sweep file defines. */
  kind: 'design' | 'fork' | 'score';
  /** The name of the sweep that it forks or scores. */
  parent: string | null;
  primary_test: Primary | null;
  /** Whether it has planned looks. */
  stops: boolean;
  created: Date;
  position: number;
  seq: number;
  total: number;
  completed: number;
  failed: number;
  abandoned: number;
  reuse: string[];
  limits: Limits;
  warnings: string[];
  paused: Cause | null;
  /** Progress when it was last started, for rates. `since` is in epoch milliseconds. */
  pace: { since: number; completed: number; calls: number } | null;
  relayed: number;
  projected: number;
  projected_position: number;
}

const SWEEPS = `
  select s.*, r.position as relayed, p.events as projected, p.position as projected_position
  from murmur.sweeps s
  join murmur.relayed r on r.sweep = s.id
  join murmur.projected p on p.sweep = s.id
  where s.name is not null`;

export function pendingOf(sweep: SweepRow): number {
  return sweep.total - sweep.completed - sweep.failed - sweep.abandoned;
}

export async function findSweep(
  sql: Sql,
  by: 'name' | 'creation',
  value: string,
): Promise<SweepRow | undefined> {
  const [sweep] = await sql.query<SweepRow>(`${SWEEPS} and s.${by} = $1`, [value]);
  return sweep;
}

export function listSweeps(sql: Sql): Promise<SweepRow[]> {
  return sql.query(`${SWEEPS} order by s.name`);
}

/** The forks and scores of the sweep of this name. */
export function childrenOf(sql: Sql, name: string): Promise<SweepRow[]> {
  return sql.query(`${SWEEPS} and s.parent = $1 order by s.name`, [name]);
}

export function sweepsBehind(sql: Sql, reader: 'relay' | 'projector'): Promise<SweepRow[]> {
  return sql.query(`${SWEEPS} and ${reader === 'relay' ? 'r.position' : 'p.events'} < s.position`);
}

/** Until the transaction ends, nobody else defines or changes a sweep of this name. */
export async function lockName(sql: Sql, name: string): Promise<void> {
  await sql.query('select pg_advisory_xact_lock($1, hashtext($2))', [LOCKS.name, name]);
  await sql.query('select from murmur.sweeps where name = $1 for no key update', [name]);
}

export async function createSweep(
  sql: Sql,
  { name, study, version, scored }: Omit<NewSweep, 'name'> & { name: string | null },
): Promise<number> {
  const [row] = await sql.query<{ sweep: number }>(
    `with s as (
       insert into murmur.sweeps (creation, name, study, version, kind, parent)
       values ($1, $2, $3, $4, $5, $6) returning id),
     r as (insert into murmur.relayed (sweep) select id from s)
     insert into murmur.projected (sweep) select id from s returning sweep`,
    [randomUUID(), name, study, version, scored ? 'score' : 'design', scored ?? null],
  );
  if (!row) throw new Error('the sweep was not created');
  return row.sweep;
}

export async function nameSweep(sql: Sql, sweep: number, name: string): Promise<void> {
  await sql.query('update murmur.sweeps set name = $2 where id = $1', [sweep, name]);
}

/** What crashed imports left behind. */
export async function unnamedSweeps(sql: Sql): Promise<number[]> {
  const rows = await sql.query<{ id: number }>(
    `select id from murmur.sweeps where name is null and created < now() - interval '1 day'`,
  );
  return rows.map(({ id }) => id);
}

export async function restartPace(sql: Sql, sweep: number): Promise<void> {
  await sql.query(
    `update murmur.sweeps set pace = jsonb_build_object('since', $2::bigint, 'completed', completed,
       'calls', (select coalesce(sum(calls), 0) from murmur.spend where sweep = $1))
     where id = $1`,
    [sweep, Date.now()],
  );
}

/** Deletes a sweep's log and heads. Its metric rows are the caller's to delete. */
export async function deleteSweep(sql: Sql, sweep: number): Promise<void> {
  await sql.query('delete from murmur.sweeps where id = $1', [sweep]);
  await sql.query('delete from murmur.analyses where $1 = any(sources)', [sweep]);

  for (const table of [
    'commits',
    'replies',
    'passages',
    'claims',
    'episodes',
    'spend',
    'reply_counts',
    'relayed',
    'projected',
    'applied',
  ]) {
    await sql.query(`delete from murmur.${table} where sweep = $1`, [sweep]);
  }
}
