import { jest } from '@jest/globals';
import { pino } from 'pino';
import { InputError, NotFoundError, UnavailableError } from '../../core/input/errors.js';
import { createApi } from '../../services/api/app.js';
import { errorFrom } from '../../services/api/errors.js';
import { methodsOf } from '../../services/client/methods.js';
import { progressDisplay } from '../../services/cli/print/progress.js';
import { watchSweep } from '../../services/client/run-sweep.js';

/** The request that a call of the client makes. */
async function requestOf(call: (methods: ReturnType<typeof methodsOf>) => Promise<unknown>) {
  const methods = methodsOf((path, request) => Promise.reject({ path, ...request }));
  return call(methods).catch((request) => request);
}

test("a method's arguments fill the path, and then the query or the body", async () => {
  const query = { options: { k: 'a b' }, with: ['b', 'c'], seeds: 0, extensions: undefined };

  expect(await requestOf((murmur) => murmur.report('a/b', query))).toEqual({
    method: 'GET',
    path: '/v1/sweeps/a%2Fb/report?options=%7B%22k%22%3A%22a+b%22%7D&with=b%2Cc&seeds=0',
  });
  expect(await requestOf((murmur) => murmur.fork('a', { round: 2 }))).toEqual({
    method: 'POST',
    path: '/v1/sweeps/a/forks',
    json: { round: 2 },
  });
  expect(await requestOf((murmur) => murmur.abandon('a', 'e1'))).toEqual({
    method: 'POST',
    path: '/v1/sweeps/a/episodes/e1/abandon',
    json: {},
  });
});

test('a method without input can be given to map', async () => {
  expect(await requestOf(({ pause }) => Promise.all(['a'].map(pause)))).toEqual({
    method: 'POST',
    path: '/v1/sweeps/a/pause',
    json: {},
  });
});

test.each([
  [new InputError({ message: 'is wrong', path: ['seeds'] }), 400],
  [new NotFoundError('there is none'), 404],
  [new UnavailableError('it is away'), 503],
  [new Error('it broke'), 500],
])('%s crosses the API as status %i, and comes out as it went in', async (thrown, status) => {
  const app = await createApi({ context: { log: pino({ level: 'silent' }) }, tokens: {} });
  app.get('/fails', () => Promise.reject(thrown));

  const { statusCode, body } = await app.inject('/fails');
  const error = errorFrom(statusCode, body);
  expect(statusCode).toBe(status);
  expect([error.constructor, error.message, error.problems]).toEqual([
    thrown.constructor,
    thrown.message,
    thrown.problems,
  ]);
});

test('while the API is away, each status of a watched sweep says so', async () => {
  const running = { name: 'a', created: 'then', state: 'running', waiting: [] };
  const away = () => Promise.reject(new UnavailableError('away'));
  const answers = [
    away,
    away,
    async () => running,
    async () => ({ ...running, state: 'complete' }),
  ];
  const heard: string[][] = [];

  const last = await watchSweep({ status: () => answers.shift()!() }, running, {
    onStatus: ({ waiting }) => heard.push(waiting),
  });
  expect(heard).toEqual([[], ['away'], ['away'], []]);
  expect(last.state).toBe('complete');
});

describe('an API that takes a request and never answers', () => {
  beforeEach(() => void jest.useFakeTimers());
  afterEach(() => void jest.useRealTimers());

  test('is told of, and the progress does not pass for current', async () => {
    const running = {
      ...{ name: 'a', created: 'then', state: 'running', waiting: [], replies: [] },
      episodes: { total: 9, completed: 3, pending: 6, failed: 0, abandoned: 0 },
      totals: { calls: 40, cost: null },
      pace: { calls_per_second: 7, episodes_per_second: 1, seconds_left: 6 },
    };
    const written = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
    const signal = new AbortController();

    const watching = watchSweep({ status: () => new Promise(() => {}) }, running, {
      ...progressDisplay(),
      signal: signal.signal,
    });
    await jest.advanceTimersByTimeAsync(25_000);
    signal.abort();
    await jest.advanceTimersByTimeAsync(10_000);
    await watching;

    const lines = written.mock.calls.map(([line]) => `${line}`.trim());
    written.mockRestore();
    expect(lines.slice(-2)).toEqual([
      'Waiting: the API has taken a request, and does not answer it',
      'a: waiting, at 3 of 9 episodes, 40 calls',
    ]);
  });
});
