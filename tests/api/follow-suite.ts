import { text } from 'node:stream/consumers';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { until, type Started, type Workspace } from '../support/murmur.js';
import { configFor, SWEEPS } from '../support/sweeps.js';
import { messagesIn, open } from './request.js';

interface Mode {
  space: Workspace;
  /** Kills the process that serves the API, and starts another. */
  restartApi(followers: Started[]): Promise<unknown>;
}

const linesOf = (output: string) =>
  output
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Live events without Kafka, which are the same in both modes. */
export function followSuite(start: (config: object) => Promise<Mode>) {
  let server: ModelServer;
  let mode: Mode;
  let space: Workspace;

  beforeAll(async () => {
    server = await startModelServer();
    mode = await start(configFor(server));
    space = mode.space;
  });
  afterAll(() => Promise.all([space?.close(), server?.stop()]));

  /** Starts a sweep that pauses after so many calls, and gives the way to its stream. */
  async function pausedSweep(name: string, calls: number, changes = {}) {
    const sweep = { ...SWEEPS['network-games'], ...changes, limits: { calls } };
    await space.withApi((api) => api.submit({ sweep: { name, study: 'network-games', ...sweep } }));
    await until('it pauses', async () => (await space.status(name)).state === 'paused');

    const { url, token } = await space.withApi((api) => api.line.address());
    return { stream: `${url}/v1/sweeps/${name}/events/stream`, token };
  }
  const resume = (name: string) => space.withApi((api) => api.resume(name, { calls: 10_000 }));

  test('server-sent events go on from Last-Event-ID, live and filtered, with no gap', async () => {
    const { stream, token } = await pausedSweep('sse', 60);
    const isWanted = ({ type }) => /agent.acted|sweep.resumed/.test(type);
    const { position } = (await space.events('sse')).filter(isWanted)[1];

    const response = await open(`${stream}?after=1&type=agent.acted,murmur.sweep.resumed.v1`, {
      token,
      headers: { 'last-event-id': position },
    });
    expect(response.headers['content-type']).toBe('text/event-stream');
    await resume('sse');
    const messages = messagesIn(await text(response));

    const rest = (await space.events('sse')).filter(isWanted).slice(2);
    expect(rest).toHaveLength(8 * 4 * 5 + 1 - 2);
    expect(messages).toEqual([
      ...rest.map((event) => ({ id: `${event.position}`, data: JSON.stringify(event) })),
      { event: 'end', data: 'ended' },
    ]);
  });

  test('events --follow prints every event once, across the death of the API', async () => {
    await pausedSweep('cli', 60);
    const all = space.start(['events', 'cli', '--follow']);
    const some = space.start('events cli --follow --type round.settled --after 30'.split(' '));
    await until('both have begun', () => all.output.stdout && some.output.stdout);

    await mode.restartApi([all, some]);
    await resume('cli');
    const ended = await Promise.all([all.ended, some.ended]);

    const log = await space.events('cli');
    expect(log.map(({ position }) => position)).toEqual(log.map((_, at) => at + 1));
    expect(log.filter(({ type }) => type === 'murmur.episode.completed.v1')).toHaveLength(8);
    expect(ended.map(({ code, stdout }) => [code, linesOf(stdout)])).toEqual([
      [0, log],
      [0, log.slice(30).filter(({ type }) => type === 'murmur.round.settled.v1')],
    ]);
  });

  test('events --follow does not take a removed sweep for one that has ended', async () => {
    await pausedSweep('gone', 0);
    const follower = space.start(['events', 'gone', '--follow']);
    await until('it has begun', () => follower.output.stdout);
    await space.withApi((api) => api.remove('gone'));

    expect(await follower.ended).toMatchObject({
      code: 2,
      stderr: expect.stringMatching('removed'),
    });
  });

  test('a client that reads nothing holds up no sweep, and nothing is stored up for it', async () => {
    // 36 MB of events, far more than a socket's buffers take.
    const { chat } = server.script;
    server.script.chat = (asked) => `${chat(asked).slice(0, -1)}${' '.repeat(45_000)}}`;
    const { stream, token } = await pausedSweep('stalled', 0, { seeds: 5 });
    const stalled = await open(stream, { token });

    await resume('stalled');
    await until('it is complete', async () => (await space.status('stalled')).state === 'complete');
    server.reset();

    // With the log gone, the client can get only what had been read for it.
    const { length } = await space.events('stalled');
    await space.withApi((api) => api.remove('stalled'));
    const messages = messagesIn(await text(stalled));

    expect(messages.at(-1)).toEqual({ event: 'end', data: 'removed' });
    expect(messages.length).toBeLessThan(length * 0.75);
  });

  test('clients that vanish give their places back', async () => {
    const { stream, token } = await pausedSweep('crowded', 0);
    const crowd = () => Promise.all(Array.from({ length: 256 }, () => open(stream, { token })));

    const first = await crowd();
    expect(first.filter(({ statusCode }) => statusCode === 200)).toHaveLength(256);
    expect((await open(stream, { token })).statusCode).toBe(503);
    for (const { socket } of first) socket.resetAndDestroy();

    await until('every place is free', async () => {
      const again = await crowd();
      for (const response of again) response.destroy();
      return again.every(({ statusCode }) => statusCode === 200);
    });
  });
}
