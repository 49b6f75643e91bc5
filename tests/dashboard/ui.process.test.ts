import { once } from 'node:events';
import { createServer } from 'node:http';
import { request } from 'undici';
import { ROOT, workspace, type Workspace } from '../support/murmur.js';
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
  const completed = async () => JSON.parse((await ask(`${ui.url}/v1/sweeps/games`)).text).episodes;

  expect(await completed()).toMatchObject({ completed: 8 });
  await holder.signal('SIGKILL');
  expect(await completed()).toMatchObject({ completed: 8 });

  const { figures } = JSON.parse((await ask(`${ui.url}/dashboard/sweeps/games/results`)).text);
  expect(figures[0].svg).toContain('rule-based agents');
  expect((await ask(`${ui.url}/dashboard/sweeps/other/results`)).status).toBe(404);
  expect((await ui.signal('SIGINT')).code).toBe(0);
});

test("it forwards its own page's requests with the token, and no other origin's", async () => {
  const api = await startApi();
  const { url, output } = await startUi(space, { ...api.env, MURMUR_TOKEN: 'secret' });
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

test('with --token it answers only whoever has the link', async () => {
  const api = await startApi();
  const link = new URL((await startUi(space, api.env, ['--token'])).url);
  const statusWith = async (token: string) =>
    (await ask(`${link.origin}/v1/sweeps`, { headers: { authorization: `Bearer ${token}` } }))
      .status;

  expect((await ask(`${link.origin}/dashboard/starters`)).status).toBe(401);
  expect([await statusWith('wrong'), await statusWith(link.searchParams.get('token'))]).toEqual([
    401, 200,
  ]);
});

test('a refused key is named, and a new one is not passed over while the dashboard runs', async () => {
  const server = await startModelServer({
    fault: ({ headers }, response) =>
      headers.authorization !== 'Bearer new' && sendJson(response, 401, { error: 'no' }),
  });
  try {
    await space.write('murmur.yaml', configFor(server, { key_env: 'GPU_KEY' }));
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

test('when the usual port is taken, it finds a free one', async () => {
  const { port } = await startApi();
  const program = `
    const { startLocalServer } = await import(${JSON.stringify(`${ROOT}dist/services/dashboard/local-server.js`)});
    const { url, close } = await startLocalServer({}, { port: ${port}, orAny: true });
    console.log(await (await fetch(url)).text());
    await close();`;

  const { stdout } = await space.node(['--input-type=module', '--eval', program]).ended;
  expect(stdout).toContain('<title>Murmur</title>');
});
