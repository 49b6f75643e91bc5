import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, symlink } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { freePort } from '../../scripts/stack/free-port.js';
import { run } from '../../scripts/stack/run.js';
import { cluster } from '../support/cluster.js';
import { weightsOf } from '../support/llama-cpp.js';
import { longTest } from '../support/long.js';
import { ROOT, until, workspace } from '../support/murmur.js';
import { installWheel, type Installed } from './wheel.js';

let installed: Installed;

beforeAll(async () => {
  installed = await installWheel();
}, 600_000);
afterAll(() => installed?.remove());

test('the same client drives a cluster, with its token', async () => {
  const port = await freePort();
  const endpoint = { api: 'openai', urls: [`http://127.0.0.1:${port}/v1`], concurrency: 1 };
  const lab = await cluster(
    { endpoints: { lab: endpoint } },
    { extra: { MURMUR_TOKEN: 'secret' } },
  );
  const { MURMUR_URL, MURMUR_TOKEN } = lab.env;

  try {
    const env = { MURMUR_URL, MURMUR_TOKEN, MURMUR_TEST_MODEL_PORT: `${port}` };
    const chosen = 'arithmetic or interrupt or report or events or power';
    expect(await installed.pytest(['tests/test_sweeps.py', '-k', chosen], env)).toMatch(
      /^5 passed/,
    );
    expect(await lab.sql('select name from murmur.sweeps order by name')).toEqual([
      { name: 'echo' },
      { name: 'interrupted' },
      { name: 'pilot' },
    ]);
  } finally {
    await lab.close();
  }
}, 600_000);

longTest(
  'the Slurm job, killed and started again on another disk, asks llama.cpp only what is left',
  async () => {
    const EPISODES = 6;
    const space = await workspace();
    const results = join(space.folder, 'results/guess-tiny');
    const weights = await weightsOf(process.env.OLLAMA_HOST, 'smollm2:135m');
    await symlink(weights, join(space.folder, 'tiny.gguf'));
    await space.write('guess.yaml', {
      seeds: EPISODES,
      params: { model: { name: 'ollama/other', max_tokens: 12 } },
      protocol: {
        roles: { guesser: {} },
        each_round: [
          {
            ask: 'all',
            prompt: 'Tell a story.',
            format: 'free',
            reply: { story: { type: 'text' } },
          },
        ],
        measures: { told: 'guesser[0].story is defined' },
      },
    });

    const groups: number[] = [];
    async function startJob(node: string, CHECKPOINT_SECONDS: string) {
      const TMPDIR = join(space.folder, node);
      await mkdir(TMPDIR);
      const child = spawn(
        'bash',
        [join(ROOT, 'examples/slurm/job.sbatch'), 'guess.yaml', 'tiny.gguf'],
        {
          cwd: space.folder,
          detached: true,
          env: {
            PATH: [installed.bin, process.env.PATH].join(delimiter),
            ...{ TMPDIR, CHECKPOINT_SECONDS, SLOTS: '1', SLOT_TOKENS: '256' },
            ...{ LLAMA_ARG_THREADS: '1', OMP_NUM_THREADS: '1', MKL_NUM_THREADS: '1' },
          },
        },
      );
      groups.push(child.pid);

      let log = '';
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (log += text));
      const ended = once(child, 'close').then(([code]) => ({ code, log }));
      const url = () => /listening on (\S+)/.exec(log)[1];
      return { pid: child.pid, ended, url, answered: () => log.split('total time').length - 1 };
    }

    async function savedReplies() {
      const checkpoint = join(results, 'sweep.gz');
      const lines = existsSync(checkpoint) ? gunzipSync(await readFile(checkpoint)).toString() : '';
      return lines.split('"suffix":').length - 1;
    }

    try {
      const first = await startJob('first', '2');
      await until('the model has answered twice', () => first.answered() >= 2, 300);
      // Another job on the node has no key.
      const stranger = await fetch(`${first.url()}/completion`, { method: 'POST', body: '{}' });
      expect(stranger.status).toBe(401);

      // The model stands still, so that the sweep cannot end before a checkpoint is taken.
      const children = await readFile(`/proc/${first.pid}/task/${first.pid}/children`, 'utf8');
      process.kill(parseInt(children), 'SIGSTOP');
      await until('a checkpoint has a reply', savedReplies);
      process.kill(-first.pid, 'SIGKILL');
      await first.ended;

      const saved = await savedReplies();
      expect(saved).toBeLessThan(EPISODES);

      const second = await startJob('second', '300');
      expect(await second.ended).toMatchObject({ code: 0 });
      expect([second.answered(), await savedReplies()]).toEqual([EPISODES - saved, EPISODES]);
      expect(await readdir(join(results, 'tables'))).toContain('measures.parquet');
      expect(await readFile(join(results, 'report/report.html'), 'utf8')).toContain('node/tiny');
      expect(await readdir(join(space.folder, 'second'))).toEqual([]);
    } finally {
      for (const group of groups) await run('kill', ['-KILL', '--', `-${group}`]).catch(() => {});
      await space.close();
    }
  },
  600_000,
);
