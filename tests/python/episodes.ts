import { join } from 'node:path';
import { sourcePython } from '../../scripts/stack/source-python.js';
import { connect } from '../../services/client/connect.js';
import { readTable } from '../../services/client/read-table.js';
import { planFile, runSweep } from '../../services/client/run-sweep.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { copyEmptyDatabase } from '../support/empty-database.js';
import { startModelServer } from '../support/model-server.js';
import { collect, workspace } from '../support/murmur.js';
import { configFor } from '../support/sweeps.js';

const IMPORTS = `import asyncio, os, random, time, uuid
from typing import Annotated, Literal
import murmur_sim as murmur
`;

/** Code as a test writes it, less its indent. */
export function python(text: string) {
  const [, indent] = /^\n( *)/.exec(text) ?? ['', ''];
  return `${IMPORTS}${text.replaceAll(`\n${indent}`, '\n').trimEnd()}\n`;
}

/** Every metric table, by name. */
export async function tablesOf(api, sweep: string) {
  const { tables } = await api.cells(sweep);
  const read = async (name: string) => [name, await collect(readTable(api, sweep, name))];
  return Object.fromEntries(await Promise.all(tables.map(read)));
}

/** An embedded folder that is open in this process, with a scripted model server. */
export async function openLab(settings: object = {}) {
  const server = await startModelServer();
  const space = await workspace({ ...configFor(server), python: { processes: 2, ...settings } });
  Object.assign(space.env, await sourcePython(space.folder));
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));
  const api = await connect(space.env);

  /** Writes NAME.py, unless `code` is null, and NAME.yaml. */
  async function write(
    name: string,
    code: string | null,
    { params, ...keys }: Record<string, unknown> = {},
  ) {
    if (code !== null) await space.write(`${name}.py`, python(code));
    return space.write(`${name}.yaml`, {
      python: `${name}.py`,
      params: { model: 'gpu/small', ...params },
      ...keys,
    });
  }
  const table = (sweep: string, name: string) => collect(readTable(api, sweep, name));

  return {
    server,
    space,
    api,
    write,
    table,
    run: async (...what: Parameters<typeof write>) => runSweep(api, await write(...what)),
    plan: async (...what: Parameters<typeof write>) =>
      planFile(api, await readSweepFile(await write(...what))),

    /** The first episode's measures. */
    async measures(sweep: string) {
      const rows = await table(sweep, 'measures');
      const first = rows.filter(({ episode }) => episode === rows[0].episode);
      return Object.fromEntries(first.map(({ measure, value }) => [measure, value]));
    },

    tables: (sweep: string) => tablesOf(api, sweep),

    async close() {
      await api.close();
      await space.close();
      await server.stop();
    },
  };
}
export type Lab = Awaited<ReturnType<typeof openLab>>;
