import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { condaEnvironment } from '../../scripts/stack/conda.js';
import { run } from '../../scripts/stack/run.js';
import { createTemporal } from '../../scripts/stack/temporal.js';
import { temporalSettings } from '../../services/setup/environment.js';
import { temporalRunner } from '../../workflows/runner.js';
import { cluster } from '../support/cluster.js';
import { startModelServer } from '../support/model-server.js';
import { until } from '../support/murmur.js';
import { configFor } from '../support/sweeps.js';
import { expectedOf, RELEASES, STORED, TASK_QUEUE } from './stored-release.js';

const REPLIES = 'select count(*)::int as count from murmur.replies';

test.each(RELEASES)('the sweeps that %s left running go on by themselves', async (release) => {
  const folder = await mkdtemp(join(tmpdir(), 'murmur-upgrade-'));
  await run('tar', ['-xf', join(STORED, `${release}.cluster.tar.xz`), '-C', folder]);
  const psql = join(await condaEnvironment('services'), 'bin', 'psql');
  const [server, temporal] = await Promise.all([startModelServer(), createTemporal(folder)]);
  await temporal.start();

  const runner = temporalRunner(
    temporalSettings({ ...temporal.env, TEMPORAL_TASK_QUEUE: TASK_QUEUE }),
  );
  await until("the release's workflows are listed", () =>
    runner.earlierRuns().then(
      ({ length }) => length > 0,
      () => false,
    ),
  );

  let stored = 0;
  const space = await cluster(configFor(server), {
    outside: { ...process.env, ...temporal.env },
    extra: { TEMPORAL_TASK_QUEUE: TASK_QUEUE },
    async restore(url) {
      await run(psql, ['--set=ON_ERROR_STOP=1', '--file', join(folder, 'postgres.sql'), url]);
      stored = Number(await run(psql, ['--tuples-only', '--command', REPLIES, url]));
    },
  });

  try {
    const expected = expectedOf(release);
    const sweeps = expected.cluster ?? { running: expected.tables['network-games-done'] };

    for (const [name, tables] of Object.entries<object>(sweeps)) {
      await until(
        `${name} is complete`,
        async () => (await space.status(name)).state === 'complete',
      );
      expect(await space.tables(name)).toMatchObject(tables);
      expect((await space.withApi((api) => api.verify(name))).problems).toEqual([]);
    }
    const [{ count }] = await space.sql(REPLIES);
    expect(count).toBeGreaterThan(stored);
    expect(server.counts.calls).toBe(count - stored);
    await until(
      "the release's workflows have ended",
      async () => (await runner.earlierRuns()).length === 0,
    );
  } finally {
    await space.close();
    await Promise.all([runner.close(), temporal.kill(), server.stop()]);
    await rm(folder, { recursive: true });
  }
});
