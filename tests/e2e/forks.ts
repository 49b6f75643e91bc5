import { range } from 'd3-array';
import type { ForkRequest } from '../../core/fork/request.js';
import { runFork } from '../../services/client/run-fork.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { validReply, type Asked } from '../support/model-server.js';
import type { Site } from './site.js';

// Four agents' welfare in a round is 80, and 0.6 for each token given.
const GAME = { params: { rounds: 4, discount: 1 }, grid: { game: 'pgg', links: 12 } };

const promptOf = ({ messages }: Asked) => messages.at(-1)?.content ?? '';
const roundOf = (asked: Asked) => Number(/Round (\d+)\. What is/.exec(promptOf(asked))?.[1]);
const lastOutcome = (asked: Asked) => promptOf(asked).split('Your action was').at(-1) ?? '';

/** Gives 10 at first, and then the most that it saw a peer give, or 0 if it saw none. */
function imitator(asked: Asked) {
  const seen = [...lastOutcome(asked).matchAll(/chose (\d+)/g)].map(([, gift]) => Number(gift));
  return `{"action": ${roundOf(asked) === 1 ? 10 : Math.max(0, ...seen)}}`;
}

const STOCK = {
  roles: { fisher: { count: 2, system: 'You fish at {{ lake }}.' } },
  world: { stock: 100, secret: 'uniform(0, 1)' },
  rounds: 3,
  each_round: [
    {
      ask: 'fisher',
      name: 'talk',
      prompt: 'Round {{ round }}. Say something.',
      reply: { say: { type: 'text' } },
    },
    {
      ask: 'fisher',
      name: 'fish',
      prompt: 'Round {{ round }}. There are {{ stock }}, at {{ price }} each.',
      reply: { take: { type: 'integer', min: 0, max: 50, otherwise: 0 } },
    },
    { set: { stock: 'stock - price * sum(fisher.take)' } },
  ],
  measures: { left: 'stock', hidden: 'secret' },
};

export function forkTests(site: Site) {
  const withApi: Site['space']['withApi'] = (work) => site.space.withApi(work);
  const parentsOf = async (sweep: string) =>
    (await withApi((api) => api.episodes(sweep))).episodes.map(({ episode }) => episode);

  /** Runs a fork to its end, checks that it verifies, and gives what the server was asked for it. */
  async function fork(sweep: string, request: ForkRequest) {
    const before = site.server.asked.length;
    const status = await withApi((api) => runFork(api, sweep, request));
    expect(status).toMatchObject({ state: 'complete', failures: [] });
    expect((await withApi((api) => api.verify(status.name))).problems).toEqual([]);

    const report = await withApi((api) => api.report(status.name));
    const rows = (table: string) => report.tables.find(({ name }) => name === table)?.rows ?? [];
    return { status, report, rows, asked: site.server.asked.slice(before) };
  }

  test('a forced move has the effect that can be worked out, and the past costs no call', async () => {
    const { server, space } = site;
    server.script.chat = imitator;
    await site.run('gifts', 'network-games', GAME);
    const [parent] = await parentsOf('gifts');
    const request = {
      episodes: [parent],
      round: 2,
      agent: 2,
      reply: '{"action": 20}',
      branches: 3,
    };

    const plan = await withApi((api) => api.planFork('gifts', request));
    const { status, report, rows, asked } = await fork('gifts', { ...request, name: 'generous' });

    // One agent gives 10 more in round 2, its three peers in round 3, and all four in round 4.
    expect(rows('contrasts')).toMatchObject([
      { axis: 'arm', value: 'treated', control: 'control', n: 3, difference: expect.closeTo(48) },
    ]);
    expect(report.findings.join()).toContain(`speaks of episode ${parent} alone`);
    expect(new Set(asked.map(roundOf))).toEqual(new Set([3, 4]));
    expect(plan).toMatchObject({ episodes: 6, calls: 6 * 2 * 4 });
    // Each sampling seed is used in both arms, and in no other branch or in the parent.
    expect(new Set(asked.map(({ seed }) => seed)).size).toBe(3 * 2 * 4);
    expect(new Set(server.asked.map(({ seed }) => seed)).size).toBe(3 * 2 * 4 + 2 * 4 * 4);
    expect(status.spend).toMatchObject([{ model: 'gpu/small', calls: asked.length, reused: 8 }]);
    expect(status.replies).toMatchObject([{ model: 'gpu/small', replies: 6 * 16 - 3 }]);
    expect(new Set(rows('health').map(({ model }) => model))).toEqual(new Set(['gpu/small']));

    const forced = (await space.table('generous', 'calls')).filter(
      ({ round, agent, arm }) => round === 2 && agent === 2 && arm === 'treated',
    );
    expect(forced).toMatchObject(range(3).map(() => ({ model: 'forced', served: 'forced' })));
    const events = (await space.events('generous')).filter(({ data }) => data.forced);
    expect(events.map(({ data }) => data.model)).toEqual(['forced', 'forced', 'forced']);

    const shown = await space.ok('show', 'generous', String(forced[0].episode), '--prompts');
    expect(shown.match(/20 \(forced reply\)/g)).toHaveLength(1);
    expect(shown.match(/\[forced reply, which no model wrote\]/g)).toHaveLength(1);
    expect(shown).toMatch(/Its control is \w+-\w+-b\d/);
  });

  test('what cannot be forked is refused before any call, and leaves no sweep', async () => {
    const reply = { round: 2, agent: 2, reply: '{"action": 20}' };
    for (const [request, complaint] of [
      [{ ...reply, round: 5 }, 'there is no round 5; it has 4 rounds'],
      [{ ...reply, round: 0 }, 'there is no round 0'],
      [{ ...reply, agent: 4 }, 'agent 4 was not asked in round 2; choose from 0, 1, 2, 3'],
      [{ ...reply, reply: '{"action": 21}' }, 'the forced reply cannot be read'],
      [{ ...reply, step: 'talk' }, 'no step "talk"'],
      [{ ...reply, episodes: ['nobody'] }, 'has no episode "nobody"'],
      [{ ...reply, name: 'generous' }, 'already is another sweep'],
      [{ round: 2 }, 'say what changes'],
      [{ round: 2, set: { agents: 5 } }, '"agents" cannot change in round 2; these can: links'],
      [{ round: 2, set: { links: 13 } }, 'links'],
      [{ round: 2, set: { model: 'nowhere/small' } }, 'no endpoint "nowhere"'],
      [{ round: 2, forget: 0 }, '--forget is for protocols and Python episodes'],
      [{ round: 2, agent: 0, set: { model: 'gpu/large' } }, 'one seat is for protocols and Python'],
      [{ round: 'all', set: { links: 0 } }, 'only resamples'],
    ] as const) {
      await expect(
        withApi((api) =>
          runFork(api, 'gifts', { name: 'refused-fork', ...request } as ForkRequest),
        ),
      ).rejects.toThrow(complaint);
    }
    expect(site.server.counts.calls).toBe(0);
    await expect(site.space.status('refused-fork')).rejects.toThrow('there is no sweep');
  });

  test('--set changes the future alone, and the fork outlives its parent and is forked again', async () => {
    const { server, space } = site;
    server.script.chat = imitator;
    const flags = ['--round', '3', '--set', 'links=0', '--branches', '2', '--name', 'blind'];
    const paused = await space.cli('fork', 'gifts', ...flags, '--limit', 'calls=5');
    expect(paused).toMatchObject({ code: 1, stderr: expect.stringContaining('About 64 calls') });

    await withApi(async (api) => {
      await api.remove('gifts');
      const archive = await api.archive('blind');
      await api.import(() => archive, 'restored-fork');
      await api.remove('blind');
    });
    const request = { round: 3, set: { links: 0 }, branches: 2, limits: { calls: 1000 } };
    const { rows, report } = await fork('gifts', { ...request, name: 'restored-fork' });

    // Four agents give 10 less in rounds 3 and 4.
    expect(rows('contrasts')).toMatchObject([{ n: 4, difference: expect.closeTo(-48) }]);
    expect(report.findings.join()).toMatch(/this has 2 parents.*clustered by parent/);
    // Everyone was shown round 1, and only the controls see rounds 2 and 3.
    const sightings = server.asked
      .filter((asked) => roundOf(asked) === 4)
      .map((asked) => JSON.stringify(asked.messages).match(/chose \d/g)?.length);
    expect(new Set(sightings)).toEqual(new Set([3, 9]));

    const again = await fork('restored-fork', {
      round: 4,
      set: { links: 12, model: 'gpu/large' },
      branches: 1,
    });
    // The blind groups gave nothing in round 3, so there is nothing to imitate.
    expect(
      again.rows('summary').map(({ parent_arm, arm, mean }) => [parent_arm, arm, mean]),
    ).toEqual([
      ['control', 'control', 416],
      ['control', 'treated', 416],
      ['treated', 'control', 368],
      ['treated', 'treated', 368],
    ]);
    expect(new Set(again.asked.map(roundOf))).toEqual(new Set([4]));
    expect(again.asked.filter(({ model }) => model === 'large')).toHaveLength(8 * 4);
  });

  test('--round all shows the round in which an episode was decided', async () => {
    const { server } = site;
    // In round 3 everyone gives all or nothing, and keeps to that. Only the parent gives all.
    const decidedBy = (gift: number) => (asked: Asked) => {
      const round = roundOf(asked);
      const kept = round > 3 ? parseInt(lastOutcome(asked)) : gift;
      return `{"action": ${round < 3 ? Number(asked.seed) % 2 : kept}}`;
    };
    server.script.chat = decidedBy(20);
    await site.run('decided', 'network-games', { ...GAME, seeds: 1 });
    server.script.chat = decidedBy(0);
    const { rows, report } = await fork('decided', { round: 'all' });

    const points = rows('turning_points');
    expect(points.map(({ round }) => round)).toEqual([1, 2, 3, 4]);
    // Giving all in two rounds adds 96.
    expect(points.map(({ change }) => Math.round(Number(change) / 96) + 0)).toEqual([0, 0, 1, 0]);
    expect(points[2].change).toBeCloseTo(96);
    expect(report.findings.join()).toContain('round 3 moved it most');
  });

  test('a condition is brought into a discussion, and speech is forced without naming a step', async () => {
    await site.run('talk', 'false-premise', { grid: { condition: 'baseline' } });
    const past = site.server.asked.filter(({ messages }) => messages.length === 3);

    const set = await fork('talk', { round: 3, set: { condition: 'personas' }, branches: 1 });
    const spoken = set.asked.filter(({ model }) => model === 'small');
    expect(spoken).toHaveLength(2 * 2 * 3 * 2);
    expect(new Set(spoken.map(({ messages }) => JSON.stringify(messages.slice(0, 3))))).toEqual(
      new Set(past.map(({ messages }) => JSON.stringify(messages))),
    );
    const third = spoken.filter(({ messages }) => messages.length === 5);
    expect(new Set(third.map(promptOf)).size).toBe(third.length);

    const reply = 'Three is odd, whatever you say.';
    const forced = await fork('talk', { round: 3, agent: 0, reply, branches: 1 });
    const heard = forced.asked.filter((it) => it.model === 'small' && promptOf(it).includes(reply));
    expect(heard).toHaveLength(2 * 2);
  });

  test('an exchange is forked at its review', async () => {
    await site.run('review', 'reasoning-exchange', { grid: { exchange: 'reasoning' } });
    const { status } = await fork('review', { round: 2, set: { gate: 'never' }, branches: 1 });

    const answers = await site.space.table(status.name, 'answers');
    const revised = answers.filter(({ stage }) => stage === 'revised');
    expect(revised.map(({ arm }) => arm)).toEqual(range(2 * 12).map(() => 'control'));
  });

  test("a protocol's parameters, world and steps are forked, and what it hides is kept", async () => {
    const { server, space } = site;
    server.script.chat = (asked) => (asked.schema ? '{"take": 5}' : validReply(asked, asked.seed));
    const params = { model: 'gpu/small', price: 1, lake: 'dawn' };
    await space.write('lake.yaml', { params, protocol: STOCK });
    await withApi((api) => runSweep(api, `${space.folder}/lake.yaml`));

    const effectOf = async (request: ForkRequest) => {
      const { rows, asked } = await fork('lake', { ...request, branches: 2 });
      const hidden = rows('summary').filter(({ measure }) => measure === 'hidden');
      const [parent] = (await space.table('lake', 'measures')).filter(
        (it) => it.measure === 'hidden',
      );
      expect(hidden.map(({ mean }) => mean)).toEqual([parent.value, parent.value]);
      return { difference: rows('contrasts')[0].difference, asked };
    };

    // Ten are taken in each round, so 90 are there as round 2 starts.
    const changed = await effectOf({ round: 2, set: { stock: 50, price: 2, model: 'gpu/large' } });
    expect(changed.difference).toBe(50 - 2 * 20 - 70);
    expect(changed.asked.filter(({ model }) => model === 'large')).toHaveLength(2 * 2 * 4);

    const talk = { round: 3, agent: 0, step: 'talk', reply: 'Let us take less.' };
    expect((await effectOf(talk)).difference).toBe(0);

    const flags = [
      '--round',
      '2',
      '--forget',
      '1',
      '--forget',
      '0',
      '--limit',
      'calls=9',
      '--plan',
    ];
    expect(await space.ok('fork', 'lake', ...flags)).toMatch(
      /agent 0 and agent 1 lose their memory as round 2 starts.*Its limits are calls=9/s,
    );

    const reply = { round: 1, agent: 1, reply: '{"take": 25}' };
    expect((await effectOf({ ...reply, step: 'fish' })).difference).toBe(-20);

    for (const [request, complaint] of [
      [reply, 'choose with --step from fish, talk'],
      [{ round: 2, set: { lake: 'dusk' } }, '"lake" cannot change in round 2'],
      [{ round: 2, set: { stock: 'plenty' } }, '"plenty" is not of the kind'],
    ] as const) {
      await expect(withApi((api) => api.planFork('lake', request))).rejects.toThrow(complaint);
    }
  });
}
