import { once } from 'node:events';
import { createServer } from 'node:http';
import { range } from 'd3-array';
import { remoteHosts } from '../../../adapters/python/remote.js';
import { away } from '../../../core/python/hosts.js';
import { pythonSettingsSchema } from '../../../core/python/settings.js';
import { sendJson } from '../../support/model-server.js';
import { until } from '../../support/murmur.js';

/** Answers every route with its `status` and `outcome`, and counts the messages. */
async function scriptedHost(name: string) {
  const server = createServer(({ method }, response) => {
    host.messages += Number(method === 'POST');
    sendJson(
      response,
      method === 'GET' ? (host.readiness ?? host.status) : host.status,
      host.outcome,
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${server.address().port}`;
  const host = { server, url, status: 200, outcome: { name } as object, messages: 0 };
  return host;
}

let first, second, hosts;

const send = (episode = 'e') => hosts.send({ op: 'step', code: 'c', episode });

/** Which host takes each of 40 episodes. */
async function takers() {
  const names = [];
  for (const episode of range(40)) names.push((await send(`${episode}`)).name);
  return names.join('');
}

beforeEach(async () => {
  [first, second] = await Promise.all(['a', 'b'].map(scriptedHost));
  const settings = pythonSettingsSchema.parse({ patience_seconds: 0.2 });
  hosts = remoteHosts({ urls: [first.url, second.url], token: 't' }, settings);
});
afterEach(async () => {
  await hosts.close();
  for (const { server } of [first, second]) server.close();
});

test('a silent host gets no message until it is ready, and then has its episodes back', async () => {
  const usual = await takers();
  expect(new Set(usual)).toEqual(new Set('ab'));

  Object.assign(first, { status: 503, messages: 0 });
  expect(await takers()).toBe('b'.repeat(40));
  expect(first.messages).toBe(1);

  first.status = 200;
  await until('it has them back', async () => (await takers()) === usual, 10);
});

test('a host whose file has changed leaves its episodes to the other', async () => {
  first.outcome = away(true, 'code_changed', 'it has changed', 'Restore it.');
  expect(await takers()).toBe('b'.repeat(40));

  second.outcome = first.outcome;
  expect(await send()).toEqual(first.outcome);
});

test.each([
  [404, 'no_python_host'],
  [401, 'bad_key'],
])(
  'hosts that answer %i are refused at once, and used as soon as they are mended',
  async (status, code) => {
    first.status = second.status = status;
    expect(await send()).toMatchObject({ isLasting: true, reason: { code } });

    second.status = 200;
    expect(await send()).toEqual({ name: 'b' });
  },
);

test('a check tells a sound host from one that refuses the token, is not ready, or is gone', async () => {
  Object.assign(first, { readiness: 200, status: 404 });
  expect(await hosts.check(first.url)).toContain('is ready');

  first.status = 401;
  await expect(hosts.check(first.url)).rejects.toThrow(/refuses the token.*MURMUR_PYTHON_TOKEN/);

  Object.assign(first, { readiness: 503, outcome: { python: 'the code has changed' } });
  await expect(hosts.check(first.url)).rejects.toThrow(/not ready.*the code has changed/);

  second.server.close();
  await expect(hosts.check(second.url)).rejects.toThrow('does not answer (ECONNREFUSED)');
});

test('the only host that may have the code is waited for, and anew after a pause', async () => {
  [first.status, second.status] = [404, 503];
  const outcomes = [await send(), await send(), await send()];

  expect(outcomes.map(({ isLasting, reason }) => [reason.code, isLasting])).toEqual([
    ['python_host_down', false],
    ['python_host_down', true],
    ['python_host_down', false],
  ]);
});
