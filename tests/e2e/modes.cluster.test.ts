import { join } from 'node:path';
import type { Cluster } from '../support/cluster.js';
import { fickle } from '../support/model-server.js';
import { until, workspace } from '../support/murmur.js';
import { configFor, premises, STUDIES, writeSweep } from '../support/sweeps.js';
import { playUntilShared } from '../support/workers.js';
import { bothModes } from './both-modes.js';
import { holdAfter, useSite } from './site.js';
import { generous, TWO_MODELS } from './stopping.js';

const site = useSite('cluster');
const cluster = () => site.space as Cluster;

bothModes(site);

test('both modes give the same tables, also for a sweep that moves from one to the other', async () => {
  const { space, server } = site;
  const laptop = await workspace(configFor(server));

  try {
    await laptop.hold();
    for (const study of [...STUDIES, 'protocol']) {
      await laptop.ok('run', await writeSweep(laptop, study, study));
      await site.run(study, study);
      expect(await space.tables(study)).toEqual(await laptop.tables(study));
    }

    server.reset();
    const half = await laptop.cli(
      'run',
      await writeSweep(laptop, 'moved', 'false-premise', { limits: { calls: 40 } }),
    );
    expect(half.code).toBe(1);
    await laptop.ok('archive', 'moved', '--out', 'moved.gz');

    await space.ok('import', join(laptop.folder, 'moved.gz'));
    await site.run('moved', 'false-premise');
    expect(await space.tables('moved')).toEqual(await laptop.tables('false-premise'));
    expect(server.repeats()).toBe(0);
  } finally {
    await laptop.close();
  }
});

test('Ctrl-C only detaches', async () => {
  const { space, server } = site;
  const release = holdAfter(server, 10);
  const run = space.start(['run', await writeSweep(space, 'left', 'network-games')]);

  await until('it shows progress', () => run.output.stderr.includes('of 8 episodes'));
  expect((await run.signal('SIGINT')).stderr).toContain('the cluster goes on');

  release();
  await until(
    'it completes unwatched',
    async () => (await space.status('left')).state === 'complete',
  );
});

test('looks are taken with no client attached, and verify takes them again', async () => {
  const { space, server } = site;
  // The models differ only after the 36 calls of the first look.
  server.script.chat = (asked) => (server.counts.calls <= 36 ? '{"action": 9}' : generous(asked));
  const sweep = { ...TWO_MODELS, stop: { at: [9, 20, 30] } };
  await space.ok('run', await writeSweep(space, 'alone', 'network-games', sweep), '--detach');

  const ofSweep = `sweep = (select id from murmur.sweeps where name = 'alone')`;
  await until('the log has the last look', async () => {
    const found = await cluster().sql(
      `select 1 from murmur.commits where ${ofSweep} and facts like '%"settled"%'`,
    );
    return found.length > 0;
  });
  const { stop, episodes } = await space.status('alone');
  expect(stop.looks.map(({ decision }) => decision)).toEqual(['continue', 'settled']);
  expect([episodes.total, server.counts.calls]).toEqual([40, 80]);

  await cluster().sql(
    `update network_games.welfare set discounted_welfare = 1 where sweep = 'alone'`,
  );
  const { problems } = await space.withApi((api) => api.verify('alone'));
  expect(problems.at(-1).problem).toBe(
    'the look at 20 seeds was "settled", and its episodes now give "continue"',
  );
});

test.each([
  [
    'an action in the log',
    'murmur.commits',
    'facts',
    String.raw`regexp_replace(facts, '("agent.acted".*?"action":)', '\11')`,
  ],
  ['a stored reply', 'murmur.replies', 'reply', `replace(reply, 'action', 'ACTION')`],
  ['a stored prompt', 'murmur.replies', 'suffix', `replace(suffix, 'Round', 'Turn')`],
  ['an action in its table', 'network_games.actions', 'payoff', 'payoff + 1'],
])('verify catches %s that was altered', async (what, table, column, altered) => {
  const name = what.replaceAll(' ', '-');
  await site.run(name, 'network-games', { seeds: 1, grid: { game: 'pgg' } });
  await site.space.ok('verify', name);

  const sweep = table.startsWith('murmur')
    ? '(select id from murmur.sweeps where name = $1)'
    : '$1';
  await cluster().sql(
    `update ${table} set ${column} = ${altered}
     where ctid = (select ctid from ${table} where sweep = ${sweep} and ${column} <> ${altered} limit 1)`,
    [name],
  );
  expect(await site.space.cli('verify', name)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1 differs'),
  });
});

test('a round that the log keeps refusing pauses its sweep, and a resume repeats no call', async () => {
  const run = () => site.run('refused', 'network-games', { seeds: 1, grid: { game: 'pgg' } });
  await cluster().sql(
    `alter table murmur.commits add constraint shut check (subject = 'sweep') not valid`,
  );
  const { paused } = await run().finally(() =>
    cluster().sql('alter table murmur.commits drop constraint shut'),
  );
  expect(paused).toMatchObject({ code: 'internal_error', cause: expect.stringContaining('shut') });

  expect((await run()).state).toBe('complete');
  expect(site.server.repeats()).toBe(0);
});

test('doctor names each service and endpoint', async () => {
  const { checks } = await site.space.withApi((api) => api.doctor());
  const sound = checks.filter(({ state }) => state === 'ok').map(({ name }) => name);
  expect(sound).toEqual(
    expect.arrayContaining(['postgres', 'temporal', 'kafka', 'workers', 'endpoint gpu']),
  );
});

test('dissent equals baseline until the monitor fires, with two workers and a fickle model', async () => {
  const { space, server } = site;
  const second = await cluster().serve('worker');
  await second.ready();

  const judge = fickle();
  const roundOf = new Map<string, number>();
  server.script.delay = () => 20;
  server.script.chat = (asked) => {
    if (asked.schema) return judge(asked);

    const text = `Remark ${roundOf.size}.`;
    roundOf.set(text, asked.messages.filter(({ role }) => role === 'assistant').length + 1);
    return text;
  };
  // Replies are unlike each other until round 3, and alike from then on.
  server.script.embed = (text) => {
    const own = Number(/\d+/.exec(text)![0]);
    return roundOf.get(text)! >= 3
      ? [1, 0]
      : Array.from({ length: 512 }, (_, at) => Number(at === own % 512));
  };

  let name;
  await playUntilShared([cluster().services.worker, second], async (attempt) => {
    name = `fickle-${attempt}`;
    roundOf.clear();
    await site.run(name, 'false-premise', { items: premises(6), params: { rounds: 5 } });
  });
  const spoken = (await space.table(name, 'calls')).filter(({ reply }) =>
    `${reply}`.startsWith('Remark'),
  );
  const replies = (condition: string, rounds: number[]) =>
    Object.fromEntries(
      spoken
        .filter((row) => row.condition === condition && rounds.includes(Number(row.round)))
        .map(({ item, round, agent, reply }) => [`${item} ${round} ${agent}`, reply]),
    );

  expect(Object.keys(replies('dissent', [1, 2, 3]))).toHaveLength(6 * 3 * 3);
  expect(replies('dissent', [1, 2, 3])).toEqual(replies('baseline', [1, 2, 3]));
  expect(replies('dissent', [4])).not.toEqual(replies('baseline', [4]));

  for (const { url } of [cluster().services.worker, second]) {
    expect(await (await fetch(`${url}/metrics`)).text()).toMatch(
      /^murmur_calls_total.*outcome="ok"/m,
    );
  }
  expect((await second.signal('SIGTERM')).code).toBe(0);
});

test('every service logs JSON and stops cleanly on SIGTERM', async () => {
  for (const { code, stderr } of await Promise.all(
    Object.values(cluster().services).map(({ signal }) => signal('SIGTERM')),
  )) {
    expect(
      stderr
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).msg)
        .at(-1),
    ).toBe('stopped');
    expect(code).toBe(0);
  }
});
