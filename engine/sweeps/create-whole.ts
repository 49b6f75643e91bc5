import type { Sql } from '../../adapters/postgres/database.js';
import {
  createSweep,
  deleteSweep,
  findSweep,
  lockName,
  nameSweep,
  unnamedSweeps,
  type NewSweep,
} from '../../adapters/postgres/sweeps.js';
import type { InputError } from '../../core/input/errors.js';
import type { Context } from '../context.js';

type Create = (sweep: NewSweep) => Promise<number>;

/** Makes the sweep `name`, and any others that `load` creates, whole or not at all: they get their names last. */
export async function createWhole(
  { db }: Context,
  name: string,
  taken: InputError,
  load: (create: Create) => Promise<void>,
): Promise<void> {
  async function refuseTaken(sql: Sql): Promise<void> {
    if (await findSweep(sql, 'name', name)) throw taken;
  }
  await refuseTaken(db);
  for (const stale of await unnamedSweeps(db))
    await db.transaction((sql) => deleteSweep(sql, stale));

  const names = new Map<number, string>();
  try {
    await load(async (sweep) => {
      const id = await createSweep(db, { ...sweep, name: null });
      names.set(id, sweep.name);
      return id;
    });
    await db.transaction(async (sql) => {
      await lockName(sql, name);
      await refuseTaken(sql);
      for (const [id, as] of names) await nameSweep(sql, id, as);
    });
  } catch (error) {
    for (const id of names.keys()) await db.transaction((sql) => deleteSweep(sql, id));
    throw error;
  }
}
