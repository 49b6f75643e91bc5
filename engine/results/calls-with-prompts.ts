import { agentRoles } from '../../adapters/postgres/agent-roles.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { requestIn } from '../../core/calls/call.js';
import { handlerOf } from '../../core/calls/kinds.js';
import type { Columns } from '../../core/values/table.js';
import type { TablePage } from '../../core/views/cells.js';
import { studyOf, type Context } from '../context.js';

const ADDED: Columns = { role: 'text', system: 'text', prompt: 'text', messages: 'text' };

/** A parameter gives way to a column of its name, as in any table. */
function makingRoom<T>(record: Record<string, T>): Record<string, T> {
  const renamed = (name: string): string => (Object.hasOwn(ADDED, name) ? `param_${name}` : name);
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [renamed(name), value]));
}

/** Adds to a page of the table `calls` what each call was sent, and the role of its agent. */
export async function withPrompts(
  context: Context,
  sweep: SweepRow,
  { columns, rows, next }: TablePage,
): Promise<TablePage> {
  const distinct = (column: string): string[] => [...new Set(rows.map((row) => `${row[column]}`))];
  const calls = await readCalls(context.db, sweep.id, distinct('call'));
  const study = studyOf(context, sweep);
  const agents = await agentRoles(context.db, study, sweep.name, distinct('episode'));
  const roles = new Map(agents.map(({ episode, agent, role }) => [`${episode} ${agent}`, role]));

  return {
    columns: { ...makingRoom(columns), ...ADDED },
    rows: rows.map((row) => {
      const body = calls.get(`${row.call}`)?.body;
      return {
        ...makingRoom(row),
        role: roles.get(`${row.episode} ${row.agent}`) ?? null,
        ...{ system: null, prompt: null, messages: null },
        ...(body && handlerOf(requestIn(body)).columns()),
      };
    }),
    next,
  };
}
