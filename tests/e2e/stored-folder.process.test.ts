import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { createGunzip } from 'node:zlib';
import { run } from '../../scripts/stack/run.js';
import { runFork } from '../../services/client/run-fork.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { workspace, type Workspace } from '../support/murmur.js';
import { STUDIES } from '../support/sweeps.js';
import {
  expectedOf,
  play,
  RELEASES,
  requestsTo,
  STORED,
  storedConfig,
  take,
  type Step,
} from './stored-release.js';

const [FIRST, ...LATER] = RELEASES;

const byEpisode = (rows) => rows.toSorted((a, b) => a.episode.localeCompare(b.episode));

/** A workspace with these parts of what releases left, for all the tests of a block. */
function useStored(...parts: string[]) {
  const site = {
    server: undefined as unknown as ModelServer,
    space: undefined as unknown as Workspace,
    verify: (name: string) => site.space.withApi((api) => api.verify(name)),
  };

  beforeAll(async () => {
    site.server = await startModelServer();
    site.space = await workspace(storedConfig(site.server));
    for (const part of parts)
      await run('tar', ['-xf', join(STORED, `${part}.tar.xz`), '-C', site.space.folder]);
    await site.space.hold();
  });
  afterAll(() => Promise.all([site.space?.close(), site.server?.stop()]));
  return site;
}
type Site = ReturnType<typeof useStored>;

describe.each(LATER)('the sweeps of %s', (release) => {
  const { tables, steps } = expectedOf(release);

  function stepTests(site: Site, recorded: { step: Step; requests: string[]; tables: object }[]) {
    test.each(recorded)(
      '$step makes the requests and tables that the release made',
      async ({ step, requests, tables }) => {
        site.server.reset();
        const { name, state, warnings } = await take(site.space, step);

        expect([state, requestsTo(site.server)]).toEqual(['complete', requests]);
        expect(await site.space.tables(name)).toMatchObject(tables);
        expect(warnings.join()).not.toContain('small-v1');
      },
    );
  }

  async function expectWhole(site: Site, name: string) {
    expect(await site.space.tables(name)).toMatchObject(tables[name]);
    expect((await site.verify(name)).problems).toEqual([]);
  }

  describe('in its folder', () => {
    const site = useStored(`${release}.folder`, `${release}.files`);

    test('open with every table as it was, and verify', async () => {
      for (const name of Object.keys(tables)) await expectWhole(site, name);
    });
    stepTests(site, steps);
  });

  describe('from its archives', () => {
    const site = useStored(`${release}.files`);

    test('import with every table as it was, and verify', async () => {
      for (const name of Object.keys(tables)) {
        const archive = () =>
          createReadStream(join(site.space.folder, `${name}.gz`)).pipe(createGunzip());
        // A score comes with its sweep.
        if (!name.includes('.')) await site.space.withApi((api) => api.import(archive));
        await expectWhole(site, name);
      }
    });
    stepTests(
      site,
      steps.filter(({ step }) => ['done', 'thinking', 'seats'].includes(step.sweep)),
    );
  });
});

describe(`the embedded folder of ${FIRST}`, () => {
  const expected = expectedOf(FIRST);
  const site = useStored(`${FIRST}.folder`, `${LATER[0]}.files`);
  const { verify } = site;

  test('opens with every table as it was, and counts the replies that it has', async () => {
    for (const [name, tables] of Object.entries(expected.tables)) {
      expect(await site.space.tables(name)).toMatchObject(tables as object);
    }

    const { calls } = expected.tables['network-games-awkward'];
    expect((await site.space.status('network-games-awkward')).replies).toMatchObject([
      { replies: calls.length, unreadable: calls.filter(({ valid }) => !valid).length },
    ]);
  });

  test.each(STUDIES)(
    '%s verifies, reports, resumes and extends with the same requests',
    async (study) => {
      const { findings } = await site.space.withApi((api) => api.report(`${study}-done`));
      expect(findings).not.toEqual([]);

      for (const name of [`${study}-done`, `${study}-half`]) {
        expect(await verify(name)).toEqual({
          episodes: expect.any(Number),
          problems: [],
          next: null,
        });

        site.server.reset();
        expect((await play(site.space, name, study, { seeds: 3 })).state).toBe('complete');
        expect(requestsTo(site.server)).toEqual(expected.requests[name]);
        expect(await site.space.tables(name)).toMatchObject(expected.extended[study]);
      }
    },
  );

  test('a sweep gains cells with the ids and requests that the next release gave them', async () => {
    const step = { sweep: 'network-games-half', file: 'games.grown.yaml' };
    const { tables } = expectedOf(LATER[0]).steps.find((it) => it.step.file === step.file);

    expect((await take(site.space, step)).state).toBe('complete');
    for (const table of ['calls', 'actions']) {
      const rows = await site.space.table(step.sweep, table);
      expect(byEpisode(rows)).toMatchObject(byEpisode(tables[table]));
    }
  });

  // The awkward replies of network-games are prose, which that release left unread too.
  test.each([
    ['network-games', undefined],
    ['false-premise', expect.stringContaining("with today's reading of")],
    ['reasoning-exchange', expect.stringContaining("with today's reading of")],
  ] as const)(
    'rounds of %s with awkward replies stand, and are no damage however they are read now',
    async (study, difference) => {
      const name = `${study}-awkward`;
      const before = await verify(name);
      expect(before.problems).toEqual([]);
      expect(before.reread?.[0].difference).toEqual(difference);

      site.server.reset();
      expect((await play(site.space, name, study)).state).toBe('complete');
      const after = await verify(name);
      expect([after.problems, after.reread]).toEqual([[], before.reread]);

      const tables = await site.space.tables(name);
      for (const table of Object.keys(tables).filter((table) => table !== 'episodes')) {
        const stored = expected.tables[name][table].map(expect.objectContaining);
        expect(tables[table]).toEqual(expect.arrayContaining(stored));
      }
    },
  );

  test('a fork takes over its rounds as they were committed, however they are read now', async () => {
    const parent = 'false-premise-awkward';
    const { episode, round } = (await verify(parent)).reread[0];
    const request = {
      episodes: [episode],
      round: round + 1,
      set: { model: 'llama/large' },
      branches: 1,
    };
    const { name, state } = await site.space.withApi((api) => runFork(api, parent, request));
    expect([state, (await verify(name)).problems]).toEqual(['complete', []]);

    const pastOf = (rows) =>
      rows.filter((row) => row.round <= round).map(({ stance, mechanism }) => [stance, mechanism]);
    const past = pastOf(
      (await site.space.table(parent, 'stance')).filter((it) => it.episode === episode),
    );
    expect(pastOf(await site.space.table(name, 'stance'))).toEqual([...past, ...past]);
  });
});
