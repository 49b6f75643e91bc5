import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { MAIN, ROOT, until, workspace } from '../support/murmur.js';

const JOB = join(ROOT, 'examples/slurm/job.sbatch');

/** Answers one call, and then neither answers nor stops, as a server that is busy with long replies. */
const SERVER = `#!/usr/bin/env node
const port = process.argv[process.argv.indexOf('--port') + 1];
let calls = 0;
process.on('SIGTERM', () => {});
require('node:http').createServer(async (request, response) => {
  response.setHeader('content-type', 'application/json');
  if (request.method === 'GET') return response.end('{"data": [{"id": "Qwen3-8B-Q8_0"}]}');

  const body = await require('node:stream/consumers').text(request);
  if (++calls > 1) return require('node:fs').writeFileSync('asked.json', body);
  const message = { content: '{"working": "Sums.", "answer": 1}' };
  response.end(JSON.stringify({ choices: [{ message, finish_reason: 'stop' }] }));
}).listen(port, '127.0.0.1');
`;

test("the Slurm job's own command leaves room to think, and a preempted job saves within 30 seconds", async () => {
  const space = await workspace();
  const at = (path: string) => join(space.folder, path);
  await chmod(await space.write('bin/llama-server', SERVER), 0o755);
  await chmod(await space.write('bin/murmur', `#!/bin/sh\nexec node '${MAIN}' "$@"\n`), 0o755);
  await space.write('debate.yaml', readFileSync(join(ROOT, 'examples/gallery/debate.yaml')));

  const [, command] = /sbatch job\.sbatch (.*)/.exec(readFileSync(JOB, 'utf8'));
  const PATH = [at('bin'), process.env.PATH].join(delimiter);
  const job = spawn('bash', [JOB, ...command.split(' ')], {
    cwd: space.folder,
    env: { PATH, TMPDIR: space.folder, SLOTS: '1' },
    detached: true,
    stdio: 'ignore',
  });
  const ended = once(job, 'exit');

  try {
    await until('a call hangs', () => existsSync(at('asked.json')));
    process.kill(-job.pid, 'SIGTERM');
    await until('the job has ended', () => job.exitCode !== null, 30);

    const archive = gunzipSync(readFileSync(at('results/debate-Qwen3-8B-Q8_0/sweep.gz')));
    expect(archive.toString().match(/"record":"reply"/g)).toHaveLength(1);
    expect(JSON.parse(readFileSync(at('asked.json'), 'utf8'))).toMatchObject({
      max_tokens: 4096,
      chat_template_kwargs: { enable_thinking: true },
    });
  } finally {
    if (job.exitCode === null) process.kill(-job.pid, 'SIGKILL');
    await ended;
    await space.close();
  }
});
