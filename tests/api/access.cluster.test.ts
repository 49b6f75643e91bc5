import { cluster, type Cluster } from '../support/cluster.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { ask, operationsOf } from './request.js';

const [OPERATOR, READER] = ['operator-token', 'reader-token'];
const NO_TOKENS = { MURMUR_TOKEN: undefined, MURMUR_READ_TOKEN: undefined };

const HEALTH = ['GET /healthz', 'GET /readyz'];
const UNLISTED = [
  '/openapi.json',
  '/metrics',
  '/dashboard/sweeps/nothing/results',
  '/no-such-route',
];
/** A plan is posted, and changes nothing. */
const isWrite = ({ method, name }) => method !== 'GET' && !/\/(plans?|answers)$/.test(name);

let server: ModelServer;
let lab: Cluster;
let url: string;
let routes;

beforeAll(async () => {
  // /doctor asks the built-in endpoints too.
  server = await startModelServer();
  const endpoints = { OLLAMA_HOST: server.ollamaUrl, OPENAI_BASE_URL: server.openaiUrl };
  const tokens = { MURMUR_TOKEN: OPERATOR, MURMUR_READ_TOKEN: READER };
  lab = await cluster({}, { extra: { ...endpoints, ...tokens } });
  url = lab.services.api.url;

  const unlisted = UNLISTED.map((path) => ({ name: path, method: 'GET', url: url + path }));
  routes = [...(await operationsOf(url, READER)), ...unlisted].filter(
    ({ name }) => !HEALTH.includes(name),
  );
  expect(routes.length).toBeGreaterThan(20);
});
afterAll(() => Promise.all([lab?.close(), server?.stop()]));

/** The routes that answer with one of these statuses. */
async function answering(statuses: number[], options: object) {
  const answers = [];
  for (const { url, method } of routes) answers.push(await ask(url, { method, ...options }));
  return routes.filter((_, at) => statuses.includes(answers[at].status));
}

describe('with tokens', () => {
  test.each([
    ['no token', {}],
    ['a wrong token', { token: `${OPERATOR}x` }],
    ['an empty token', { headers: { authorization: 'Bearer ' } }],
    ['a token without its scheme', { headers: { authorization: OPERATOR } }],
  ])('every route but health refuses %s', async (_, options) => {
    expect(await answering([401], options)).toEqual(routes);
  });

  test('HEAD is guarded as GET is', async () => {
    const reads = routes.filter(({ method }) => method === 'GET');
    expect(await answering([401], { method: 'HEAD' })).toEqual(expect.arrayContaining(reads));
  });

  test('every write, and nothing else, refuses the read-only token', async () => {
    expect(await answering([401, 403], { token: READER })).toEqual(routes.filter(isWrite));
  });

  test("no route refuses the operator's token, or fails on an empty request", async () => {
    expect(await answering([401, 403, 500], { token: OPERATOR })).toEqual([]);
  });

  test('health needs no token', async () => {
    for (const path of ['healthz', 'readyz'])
      expect((await ask(`${url}/${path}`)).status).toBe(200);
  });
});

test('given no token, the API makes one, prints it, and keeps it through a restart', async () => {
  async function printedToken() {
    const api = await lab.restart('api', 'SIGKILL', NO_TOKENS);
    await api.ready();
    return /^export MURMUR_TOKEN='(\w{48})'$/m.exec(api.output.stdout)[1];
  }
  const token = await printedToken();

  expect(await answering([401], {})).toEqual(routes);
  expect(await printedToken()).toBe(token);
  expect(await answering([401, 403], { token })).toEqual([]);
});
