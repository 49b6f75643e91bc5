import { Readable } from 'node:stream';
import { sendJson } from '../support/model-server.js';
import { collect, until } from '../support/murmur.js';
import type { Site } from './site.js';

/** Two calls an episode. */
export const TWO_MODELS = {
  seeds: undefined,
  params: { model: undefined, game: 'pgg', agents: 2, links: 0, rounds: 1 },
  grid: { model: ['gpu/small', 'gpu/large'] },
  primary: { measure: 'welfare', axis: 'model' },
};

/** The large model always gives more. */
export const generous = ({ model, seed }) =>
  `{"action": ${(model === 'large' ? 12 : 5) + (seed % 4)}}`;

export function stoppingTests(site: Site) {
  const looks = { ...TWO_MODELS, stop: { at: [9, 14, 20] } };
  const reportOf = (sweep, size = {}) => site.space.withApi((api) => api.report(sweep, {}, size));

  /** Only reads the status, so no client takes a look or starts the next seeds. */
  const ended = (sweep) =>
    until('it ends', async () => {
      const status = await site.space.status(sweep);
      return status.state === 'complete' && status;
    });

  test('a look waits for failed episodes, and an imported sweep decides alike', async () => {
    const { space, server } = site;
    server.script.chat = generous;
    server.script.fault = (_, response) =>
      server.counts.calls === 1 && sendJson(response, 400, { error: 'context length' });

    expect(await site.run('waits', 'network-games', looks)).toMatchObject({
      state: 'failed',
      stop: { looks: [] },
    });
    expect((await reportOf('waits')).findings[0]).toContain('tested only at the planned looks');
    await space.withApi(async (api) => {
      const lines = await collect(await api.archive('waits'));
      await api.import(() => Readable.from(lines), 'twin');

      await api.resume('twin');
      const [{ episodes }] = (await api.status('waits')).failures;
      expect((await api.abandon('waits', episodes[0])).state).toBe('stopped');
    });

    const twin = await ended('twin');
    expect(twin.stop.looks).toMatchObject([{ seeds: 9, p: 2 ** -8, decision: 'settled' }]);

    // Without the episode that was given up, 8 pairs cannot pass the first look.
    await space.withApi((api) => api.resume('waits'));
    const { stop, episodes } = await ended('waits');
    expect(stop.looks.map(({ decision }) => decision)).toEqual(['continue', 'settled']);
    expect(episodes).toMatchObject({ total: 28, completed: 27 });

    const { calls } = server.counts;
    expect(await site.run('waits', 'network-games', looks)).toMatchObject({ stop, episodes });
    expect(server.counts.calls).toBe(calls);

    await space.withApi(async (api) => {
      const lines = await collect(await api.archive('waits'));
      expect(await api.import(() => Readable.from(lines), 'ended')).toMatchObject({
        state: 'complete',
        stop,
      });
      expect((await api.verify('ended')).problems).toEqual([]);
    });
    expect((await reportOf('ended')).tables).toEqual((await reportOf('waits')).tables);
  });

  test('a pilot gives the calls of a larger sweep, and its report outlasts extensions', async () => {
    const { space, server } = site;
    server.script.chat = ({ model, seed }) => `{"action": ${seed % (model === 'large' ? 7 : 11)}}`;
    await site.run('pilot', 'network-games', { ...TWO_MODELS, seeds: 6 });
    const first = await reportOf('pilot');

    const power = JSON.parse(await space.ok('power', 'pilot', '--effect', '1.5', '--json'));
    expect(power.seeds).toBeGreaterThan(6);
    expect(power).toMatchObject({ episodes: 2 * power.seeds, calls: 4 * power.seeds });

    await site.run('pilot', 'network-games', { ...TWO_MODELS, seeds: 7 });
    const grid = { model: ['gpu/small', 'gpu/large', 'gpu/judge'] };
    await site.run('pilot', 'network-games', { ...TWO_MODELS, seeds: 8, grid });

    for (const size of [{ extensions: 0 }, { extensions: 1, seeds: 6 }]) {
      const { tables, findings, methods, warnings } = await reportOf('pilot', size);
      expect({ tables, findings }).toEqual({ tables: first.tables, findings: first.findings });
      expect(methods).toMatchObject({
        episodes: first.methods.episodes,
        history: [{ additions: [] }],
      });
      expect(warnings[0]).toContain('12 of the sweep’s 24 episodes');
    }
    await expect(reportOf('pilot', { seeds: 9 })).rejects.toThrow('has 8 seeds');
    await expect(reportOf('pilot', { extensions: 3 })).rejects.toThrow('give 0 to 2');
  });
}
