import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { createGunzip } from 'node:zlib';
import { runFork } from '../../../services/client/run-fork.js';
import { runSweep } from '../../../services/client/run-sweep.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startModelServer } from '../../support/model-server.js';
import { collect, ROOT, workspace } from '../../support/murmur.js';
import { configFor } from '../../support/sweeps.js';

const STORED = join(ROOT, 'tests/studies/protocol/stored/payoff');

test('a protocol whose stored events have a payoff imports, resumes and forks without one', async () => {
  const server = await startModelServer();
  const space = await workspace(configFor(server));
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));

  const checked = space.withApi(async (api) => {
    const payoffsOf = async (sweep: string) =>
      (await collect(api.events(sweep, { types: ['agent.acted'] }))).map(({ data }) => data.payoff);

    await api.import(() => createReadStream(`${STORED}.gz`).pipe(createGunzip()));
    const stored = await payoffsOf('payoff');
    expect(new Set(stored)).toEqual(new Set([0]));

    // 2 seeds, 4 rounds and 2 agents.
    expect((await runSweep(api, `${STORED}.yaml`)).state).toBe('complete');
    expect(await payoffsOf('payoff')).toEqual([...stored, ...Array(16 - stored.length)]);

    const fork = { name: 'forked', round: 2, set: { model: 'gpu/large' }, branches: 1 };
    expect((await runFork(api, 'payoff', fork)).state).toBe('complete');
    expect(new Set(await payoffsOf('forked'))).toEqual(new Set([0, undefined]));

    for (const sweep of ['payoff', 'forked']) {
      const { problems, reread } = await api.verify(sweep);
      expect([problems, reread]).toEqual([[], undefined]);
    }
  });
  await checked.finally(() => Promise.all([space.close(), server.stop()]));
});
