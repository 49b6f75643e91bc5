import { lockProjection, resetApplied } from '../../adapters/postgres/applied.js';
import {
  createTables,
  deleteMetricRows,
  faultyTables,
  lockSchema,
} from '../../adapters/postgres/metric-schema.js';
import { listSweeps, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { InputError } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import { studyOf, type Context } from '../context.js';
import { catchUp } from './catch-up.js';

/** Makes a study's tables for its first sweep. After that, an empty table would pass for a result. */
export function ensureTables({ db }: Context, study: Study): Promise<void> {
  return db.transaction(async (sql) => {
    await lockSchema(sql);
    const faulty = await faultyTables(sql, study);
    if (faulty.length === 0) return;

    if ((await listSweeps(sql)).some((sweep) => sweep.study === study.name)) {
      throw new InputError(
        `these tables of ${study.name} are missing or changed: ${faulty.join(', ')}. Run "murmur rebuild"`,
      );
    }
    await createTables(sql, study, faulty);
  });
}

/** Empties the sweep's rows; if a table has to be made anew, those of all its study's sweeps. */
function reset(context: Context, sweep: SweepRow): Promise<SweepRow[]> {
  const study = studyOf(context, sweep);

  return context.db.transaction(async (sql) => {
    await lockSchema(sql);
    const faulty = await faultyTables(sql, study);
    const affected = (await listSweeps(sql)).filter((other) =>
      faulty.length > 0 ? other.study === study.name : other.id === sweep.id,
    );

    for (const { id } of affected) await lockProjection(sql, id, 'alone');
    await createTables(sql, study, faulty);

    for (const other of affected) {
      await deleteMetricRows(sql, other);
      await resetApplied(sql, other.id);
    }
    return affected;
  });
}

/** Makes these sweeps' tables again from the log, and returns the names of all that it rebuilt. */
export async function rebuild(context: Context, sweeps: SweepRow[]): Promise<string[]> {
  const rebuilt: string[] = [];

  for (const sweep of sweeps) {
    if (rebuilt.includes(sweep.name)) continue;

    for (const { name, creation } of await reset(context, sweep)) {
      await catchUp(context, creation);
      rebuilt.push(name);
    }
  }
  return rebuilt;
}
