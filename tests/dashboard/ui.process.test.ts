import { once } from 'node:events';
import { readdir, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { request } from 'undici';
import { until, workspace, type Workspace } from '../support/murmur.js';
import { sendJson, startModelServer } from '../support/model-server.js';
import { configFor, writeSweep } from '../support/sweeps.js';
import { startUi } from './browser.js';

let space: Workspace;
beforeEach(async () => (space = await workspace()));
afterEach(() => space.close());

async function ask(url: string, options = {}) {
  const { statusCode, headers, body } = await request(url, { reset: true, ...options });
  return { status: statusCode, headers, text: await body.text() };
}

/** Stands in for a cluster's API, and notes what reaches it. */
async function startApi(status = 200) {
  const reached = [];
  const server = createServer(({ method, url, headers }, response) => {
    reached.push([method, url, headers.authorization]);
    const body = status === 200 ? { sweeps: [], next: null } : { error: 'set MURMUR_TOKEN' };
    response.writeHead(status, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  const { port } = server.address() as { port: number };
  return { reached, server, port, env: { MURMUR_URL: `http://127.0.0.1:${port}` } };
}

test('it keeps its address when the process that held the folder is killed', async () => {
  const holder = await space.hold();
  const params = { model: 'baseline/imitator' };
  await space.ok('run', await writeSweep(space, 'games', 'network-games', { params }));
  const ui = await startUi(space);
  const get = (path: string) => ask(ui.url + path, { headers: ui.headers });
  const completed = async () => JSON.parse((await get('/v1/sweeps/games')).text).episodes;

  expect(await completed()).toMatchObject({ completed: 8 });
  await holder.signal('SIGKILL');
  expect(await completed()).toMatchObject({ completed: 8 });

  const { figures } = JSON.parse((await get('/dashboard/sweeps/games/results')).text);
  expect(figures[0].svg).toContain('rule-based agents');
  expect((await get('/dashboard/sweeps/other/results')).status).toBe(404);
  expect((await ui.signal('SIGINT')).code).toBe(0);
});

test("with --no-token it forwards its own page's requests, and no other origin's", async () => {
  const api = await startApi();
  const { url, output } = await startUi(space, { ...api.env, MURMUR_TOKEN: 'secret' }, [
    '--port',
    '0',
    '--no-token',
  ]);
  const pause = (headers) => ask(`${url}/v1/sweeps/a/pause`, { method: 'POST', headers });
  api.reached.length = 0;

  expect((await pause({ origin: 'http://elsewhere.example' })).status).toBe(403);
  expect((await pause({ 'sec-fetch-site': 'same-site' })).status).toBe(403);
  for (const path of ['v1/sweeps', 'dashboard/sweeps/a/results']) {
    const rebound = await ask(`${url}/${path}`, { headers: { host: 'elsewhere.example' } });
    expect(rebound.status).toBe(403);
  }
  for (const headers of [{ origin: 'http://elsewhere.example' }, { host: 'elsewhere.example' }]) {
    const body = JSON.stringify({ name: 'a.yaml', text: 'study: network-games', files: [] });
    const options = {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body,
    };
    expect((await ask(`${url}/dashboard/sweeps`, options)).status).toBe(403);
  }
  expect(api.reached).toEqual([]);
  expect(output.stderr).toContain('Any user of this machine');

  expect((await pause({ origin: url, 'sec-fetch-site': 'same-origin' })).status).toBe(200);
  expect(api.reached).toEqual([['POST', '/v1/sweeps/a/pause', 'Bearer secret']]);

  api.server.close();
  expect(await pause({})).toMatchObject({ status: 503, text: expect.stringContaining('answer') });
  expect((await ask(url)).headers['content-security-policy']).toContain("frame-ancestors 'none'");
});

test("it answers only whoever has the link, which does not hold the cluster's token", async () => {
  const api = await startApi();
  const ui = await startUi(space, { ...api.env, MURMUR_TOKEN: 'secret' });
  api.reached.length = 0;

  for (const [method, path] of [
    ['GET', 'v1/sweeps/a/archive'],
    ['POST', 'v1/sweeps'],
    ['DELETE', 'v1/sweeps/a'],
    ['GET', 'dashboard/starters'],
    ['GET', 'dashboard/sweeps/a/tables/calls/csv'],
    ['POST', 'dashboard/sweeps'],
  ]) {
    for (const headers of [{}, { authorization: 'Bearer secret' }])
      expect((await ask(`${ui.url}/${path}`, { method, headers })).status).toBe(401);
  }
  expect(api.reached).toEqual([]);

  expect((await ask(`${ui.url}/v1/sweeps`, { headers: ui.headers })).status).toBe(200);
  expect(api.reached).toEqual([['GET', '/v1/sweeps', 'Bearer secret']]);
  expect(ui.output.stdout + ui.output.stderr).not.toContain('secret');
});

test('beside another dashboard it has a link of its own, which a restart keeps', async () => {
  const [{ env }, other] = [await startApi(), await startApi()];
  const first = await startUi(space, other.env, []);
  const second = await startUi(space, env, []);
  await Promise.all([first.signal('SIGINT'), second.signal('SIGINT')]);

  expect([second.port === first.port, second.token === first.token]).toEqual([false, false]);
  expect((await startUi(space, env, [])).link).toBe(second.link);

  const state = join(space.env.XDG_STATE_HOME, 'murmur');
  const modeOf = async (name: string) => (await stat(join(state, name))).mode & 0o777;
  expect(await modeOf('.')).toBe(0o700);
  expect(await Promise.all((await readdir(state)).map(modeOf))).toEqual(Array(4).fill(0o600));
});

test('a refused key is named, and a new one is not passed over while the dashboard runs', async () => {
  const server = await startModelServer({
    fault: ({ headers }, response) =>
      headers.authorization !== 'Bearer new' && sendJson(response, 401, { error: 'no' }),
  });
  try {
    await space.write('murmur.yaml', configFor(server, { key_env: 'GPU_KEY' }));
    await space.prepareFolder();
    const ui = await startUi(space, { GPU_KEY: 'old' });
    const file = await writeSweep(space, 'keyed', 'network-games', { seeds: 1, grid: {} });
    expect((await space.cli('run', file)).stdout).toMatch(/valid key in GPU_KEY.*"murmur ui"/);

    expect(await space.start(['resume', 'keyed'], { GPU_KEY: 'new' }).ended).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(new RegExp(`process ${ui.child.pid} .* its GPU_KEY`)),
    });
    await ui.signal('SIGINT');
    expect((await space.start(['resume', 'keyed'], { GPU_KEY: 'new' }).ended).code).toBe(0);
  } finally {
    await server.stop();
  }
});

test('a pause shows at once while `run` drains, and the next holder follows murmur.yaml', async () => {
  const server = await startModelServer();
  const config = configFor(server);
  const shape = { seeds: 1, params: { game: 'pgg', agents: 2, rounds: 2 }, grid: {} };
  const bothAsked = () => until('both agents are asked', () => server.counts.inFlight === 2);
  const plan = (model: string) =>
    space.withApi((api) =>
      api.plan({ sweep: { name: 'new', study: 'network-games', params: { model } } }),
    );

  let release: (value?: unknown) => void;
  function keepRepliesBack() {
    const released = new Promise((resolve) => (release = resolve));
    server.script.delay = () => released;
  }

  try {
    await Promise.all([space.write('murmur.yaml', config), space.prepareFolder()]);
    keepRepliesBack();
    const run = space.start(['run', await writeSweep(space, 'slow', 'network-games', shape)]);
    await bothAsked();

    const { url, headers } = await startUi(space);
    const page = async (path: string, method = 'GET') =>
      JSON.parse((await ask(`${url}/${path}`, { method, headers, headersTimeout: 20_000 })).text);
    const trouble = (pattern: RegExp) =>
      until(`it says ${pattern}`, async () =>
        pattern.test((await page('dashboard/config')).trouble),
      );

    await page('v1/sweeps/slow/pause', 'POST');
    await until('run has seen the pause', () => run.output.stdout.includes('slow is paused'));
    expect(await page('v1/sweeps/slow')).toMatchObject({
      state: 'paused',
      in_flight: { calls: 2 },
    });

    // The resume waits for the dashboard to take the folder, which then asks for round 2.
    const resumed = page('v1/sweeps/slow/resume', 'POST');
    release();
    keepRepliesBack();
    await Promise.all([resumed, run.ended]);
    await bothAsked();

    const { gpu } = config.endpoints;
    await space.write('murmur.yaml', { endpoints: { gpu, added: gpu } });
    await trouble(/once no sweep is running/);
    await expect(plan('added/small')).rejects.toThrow('added');

    release();
    await trouble(/^null$/);
    expect([(await page('v1/sweeps/slow')).state, server.counts.calls]).toEqual(['complete', 4]);
    expect((await plan('added/small')).calls).toBeGreaterThan(0);

    await space.write('murmur.yaml', { endpoints: { gpu: { api: 'none' } } });
    await trouble(/murmur\.yaml:\d.*endpoints\.gpu/);
    expect((await page('v1/sweeps/slow')).state).toBe('complete');
  } finally {
    await server.stop();
  }
});

test('a refused token, a taken port and an impossible one are bad input', async () => {
  const [refusing, api] = [await startApi(401), await startApi()];
  const ended = await Promise.all([
    space.start(['ui', '--port', '0'], refusing.env).ended,
    space.start(['ui', '--port', `${api.port}`], api.env).ended,
    space.start(['ui', '--port', '70000'], api.env).ended,
  ]);

  expect(ended).toMatchObject(
    ['set MURMUR_TOKEN', 'choose another --port', '1 to 65535'].map((cure) => ({
      code: 2,
      stderr: expect.stringContaining(cure),
    })),
  );
});
