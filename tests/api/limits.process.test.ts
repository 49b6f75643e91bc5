import { once } from 'node:events';
import { request } from 'node:http';
import { workspace, type Workspace } from '../support/murmur.js';
import { ask, operationsOf } from './request.js';

const MIB = 2 ** 20;
const JSON_BODY = { 'content-type': 'application/json' };

let space: Workspace;
let url: string;
let token: string;

const get = async (path: string) => JSON.parse((await ask(`${url}/v1${path}`, { token })).body);

beforeAll(async () => {
  space = await workspace();
  await space.hold();
  ({ url, token } = await space.withApi((api) => api.line.address()));

  const params = { agents: 3, rounds: 2 };
  await space.write('b.yaml', { study: 'network-games', seeds: 7, params });
  await space.withApi(async (api) => {
    for (const name of ['c', 'a_', 'B', 'a-', 'Z']) {
      await api.submit({ sweep: { name, study: 'network-games', params } });
    }
  });
  await space.ok('run', 'b.yaml');
});
afterAll(() => space?.close());

describe('sizes', () => {
  const limits = {
    'POST /v1/plans': 96 * MIB,
    'POST /v1/sweeps': 96 * MIB,
    'POST /v1/sweeps/{sweep}/labels': 32 * MIB,
    'POST /v1/sweeps/{sweep}/episodes/{episode}/answers': 96 * MIB,
    'POST /v1/sweeps/{sweep}/forks': 500_000,
    'POST /v1/sweeps/{sweep}/forks/plan': 500_000,
    'POST /v1/sweeps/{sweep}/measures': 96 * MIB,
    'POST /v1/sweeps/{sweep}/scores': MIB / 4,
    'POST /v1/sweeps/{sweep}/scores/plan': MIB / 4,
  };

  test('a body past the limit is refused before any of it is sent', async () => {
    const writes = (await operationsOf(url, token)).filter(({ method }) => method !== 'GET');
    expect(writes.length).toBeGreaterThan(8);

    for (const { name, url, method } of writes) {
      const headers = {
        ...JSON_BODY,
        authorization: `Bearer ${token}`,
        'content-length': (limits[name] ?? 64 * 1024) + 1,
      };
      const sending = request(url, { method, headers, agent: false });
      sending.flushHeaders();

      const [{ statusCode }] = await once(sending, 'response');
      sending.on('error', () => {}).destroy();
      expect([name, statusCode]).toEqual([name, 413]);
    }
  });

  test('a body of unstated length is refused once it passes the limit', async () => {
    const headers = { ...JSON_BODY, authorization: `Bearer ${token}` };
    const sending = request(`${url}/v1/rebuild`, { method: 'POST', headers, agent: false });
    sending.write(' '.repeat(64 * 1024 + 1));

    const [{ statusCode }] = await once(sending, 'response');
    sending.on('error', () => {}).destroy();
    expect(statusCode).toBe(413);
  });

  test('a sweep of too many episodes is refused, and is not made', async () => {
    const grid = { rounds: [1, 2, 3, 4, 5, 6] };
    const body = JSON.stringify({
      sweep: { name: 'huge', study: 'network-games', seeds: 100_000, grid },
    });
    const answer = await ask(`${url}/v1/sweeps`, {
      method: 'POST',
      token,
      headers: JSON_BODY,
      body,
    });

    expect([answer.status, answer.body]).toEqual([400, expect.stringContaining('500,000')]);
    expect((await ask(`${url}/v1/sweeps/huge`, { token })).status).toBe(404);
  });
});

describe('paging', () => {
  test('every page size has a stated maximum, past which it is refused', async () => {
    const contrast = JSON.stringify({ measure: 'a', axis: 'b', value: 1, control: 0, held: {} });
    const needed = (url: string) =>
      url.endsWith('/pairs') ? `contrast=${encodeURIComponent(contrast)}&` : '';

    const sized = (await operationsOf(url, token)).flatMap(({ url, parameters }) =>
      parameters
        .filter(({ name }) => name === 'limit' || name === 'size')
        .map(({ name, schema }) => ({
          asking: `${url}?${needed(url)}${name}=`,
          most: schema.maximum,
        })),
    );
    expect(sized.length).toBeGreaterThan(4);

    for (const { asking, most } of sized) {
      expect(most).toBeLessThanOrEqual(100_000);
      expect((await ask(asking + most, { token })).status).not.toBe(400);
      for (const bad of [most + 1, 0, 'x']) {
        expect((await ask(asking + bad, { token })).status).toBe(400);
      }
    }
  });

  test.each([
    ['/sweeps', 'sweeps', 6, ({ name }) => name],
    ['/sweeps/b/episodes', 'episodes', 7, JSON.stringify],
    ['/sweeps/b/tables/actions', 'rows', 7 * 3 * 2, JSON.stringify],
  ])('pages of %s add up to the whole', async (path, field, count, identify) => {
    const whole = (await get(path))[field].map((entry) => identify(entry));
    expect(new Set(whole).size).toBe(count);

    for (const limit of [1, 3, count]) {
      const paged = [];
      for (let after = ''; after !== null;) {
        const page = await get(`${path}?limit=${limit}${after && `&after=${after}`}`);
        expect(page[field].length).toBeLessThanOrEqual(limit);
        paged.push(...page[field].map((entry) => identify(entry)));
        after = page.next;
      }
      expect(paged).toEqual(whole);
    }
  });

  test('filtered pages of events pass the others by, even inside a round', async () => {
    const acted = (await space.events('b')).filter(({ type }) => type === 'murmur.agent.acted.v1');
    const paged = [];

    for (let page = { after: 0, more: true, events: [] }; page.more; paged.push(...page.events)) {
      page = await get(`/sweeps/b/events?type=agent.acted&limit=2&after=${page.after}`);
    }
    expect(paged).toHaveLength(7 * 3 * 2);
    expect(paged).toEqual(acted);
  });

  test.each([
    'events?after=100000',
    'events?after=-1',
    'events?type=agent.act',
    'events/stream?after=100000',
    'events/stream?type=answer.given',
    'tables/actions?after=abc',
    'tables/actions?page=2',
    'power?effect=0',
    'power?effect=much',
    'power?power=80',
    'report?seeds=8',
  ])('%s is refused with a reason', async (query) => {
    const { status, body } = await ask(`${url}/v1/sweeps/b/${query}`, { token });
    expect([status, JSON.parse(body).problems.length]).toEqual([400, 1]);
  });
});
