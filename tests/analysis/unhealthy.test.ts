import { cross, mean, range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { analysed, call } from './made-up.js';

const cells = [{ arm: 'a' }, { arm: 'b' }];
const noise = (...labels) => randomFrom(...labels).normal(0, 1);
const unreadable = (asked) =>
  [1, 2].map((attempt) => call({ ...asked, attempt, reply: '', valid: false }));

/** Five agents for `rounds` rounds. Arm b is 10 lower, in the seeds that `differs`. */
function talk(callsOf, { rounds = 4, differs = () => true, seeds } = {}) {
  return analysed({
    cells,
    seeds,
    episode: ({ arm, seed }) => ({
      y: noise(arm, seed) - (arm === 'b' && differs(seed) ? 10 : 0),
      calls: cross(range(1, rounds + 1), range(5)).flatMap(
        ([round, agent]) =>
          (arm === 'b' && callsOf({ round, agent }, seed)) || call({ round, agent }),
      ),
    }),
  });
}

test('an effect made by cut replies is withheld, with no word of its direction', async () => {
  const isCut = (seed) => seed % 5 < 3;
  const { findings, rows } = await talk(
    (asked, seed) => isCut(seed) && call({ ...asked, finish: 'length' }),
    { differs: isCut, seeds: 20 },
  );
  const reason =
    'replies to say were cut at the token cap unevenly (60.0% in arm=b, against 0.0% in arm=a), which could explain a difference; to settle it, raise max_tokens';

  expect(findings).toEqual([`No claim is made about y at arm=b against arm=a: ${reason}.`]);
  expect(rows('contrasts')).toMatchObject([{ verdict: 'withheld', reason }]);
  expect(rows('health')[1]).toMatchObject({ arm: 'b', questions: 400, cut: 0.6, invalid: 0 });
});

test('an effect that uneven faults cannot explain is stated, with the caveat', async () => {
  const { findings } = await talk(
    (asked, seed) =>
      asked.agent === 0 && asked.round <= seed % 4 && call({ ...asked, finish: 'length' }),
  );
  expect(findings[0]).toMatch(/^With arm=b, y tended to be lower .* cut .* allow for that\.$/);
});

test('silence in the last round alone is noticed', async () => {
  const { findings, stated } = await talk(
    (asked, seed) => asked.round === 30 && asked.agent < 4 - (seed % 2) && unreadable(asked),
    { rounds: 30 },
  );
  expect(stated).toEqual([]);
  expect(findings[0]).toMatch(/last-round replies to say were invalid unevenly \(70.0% in arm=b/);
});

test('actions that come from the reminder are named as re-asks', async () => {
  const { findings, stated, rows } = await talk(
    (asked) =>
      asked.round % 2 === 1 && [call({ ...asked, valid: false }), call({ ...asked, attempt: 2 })],
  );
  expect(stated).toEqual([]);
  expect(findings[0]).toMatch(/re-asked unevenly \(50.0% in arm=b/);
  expect(rows('health')[1]).toMatchObject({ reasked: 0.5, invalid: 0 });
});

test.each([{ reply: "I'm sorry, but I can't help with that." }, { finish: 'content_filter' }])(
  '%j counts as a refusal',
  async (refusal) => {
    const { findings, warnings, rows } = await talk(
      (asked) => asked.agent < 2 && call({ ...asked, ...refusal }),
    );
    expect(rows('health').map(({ refused }) => refused)).toEqual([0, 0.4]);
    expect(findings[0]).toMatch(/^No claim .* refused unevenly/);
    expect(warnings).toEqual(['test/a (say) at arm=b: of the replies, 40.0% were refused.']);
  },
);

test('stand-ins make no effect, though another ask hides them in the pooled shares', async () => {
  const { rows } = await analysed({
    cells,
    seeds: 40,
    episode({ arm, seed }) {
      const random = randomFrom('gifts', arm, seed);
      const lost = range(40).map(() => random.uniform() < (arm === 'b' ? 0.11 : 0.06));
      const gifts = lost.flatMap((is, agent) =>
        (is ? unreadable : call)({ agent, purpose: 'gift' }),
      );
      const points =
        arm === 'b' ? range(40).map((agent) => call({ agent, purpose: 'points' })) : [];
      return { y: 15 * (1 - lost.filter(Boolean).length / 40), calls: [...gifts, ...points] };
    },
  });
  const [{ p, verdict, reason, high }] = rows('contrasts');

  expect(p).toBeLessThan(0.05);
  expect(verdict).toBe('withheld');
  expect(reason).toMatch(/^replies to gift were invalid unevenly/);
  expect(high).toBeGreaterThanOrEqual(0);
});

describe('lost episodes', () => {
  const withGaps = (y, seeds = 30) =>
    analysed({ cells, seeds, episode: ({ arm, seed }) => y(arm, seed) });

  test('count as missing, and withhold an effect that their loss made', async () => {
    const { rows, findings } = await withGaps((arm, seed) => {
      const y = Math.exp(noise(arm, seed));
      return arm === 'b' && y > 2 ? null : { y };
    }, 100);
    const lost = range(1, 101).filter((seed) => Math.exp(noise('b', seed)) > 2).length;

    expect(rows('summary')[1]).toMatchObject({ n: 100 - lost, missing: lost });
    expect(rows('contrasts')[0].p).toBeLessThan(0.001);
    expect(rows('contrasts')[0].verdict).toBe('withheld');
    expect(findings[0]).toMatch(/^No claim .* missing unevenly .* play those episodes again\.$/);
  });

  test('leave an effect that survives the bounds', async () => {
    const { findings } = await withGaps((arm, seed) =>
      arm === 'b' && seed < 5 ? null : { y: noise(arm, seed) + (arm === 'b') * 9 },
    );
    expect(findings[0]).toMatch(
      /^With arm=b, y tended to be higher .* missing unevenly \(13.3% in arm=b/,
    );
  });

  test('withhold a difference in every pair that is left, if they are few', async () => {
    const { rows } = await withGaps(
      (arm, seed) => (arm === 'b' && seed > 7 ? null : { y: seed + (arm === 'b') }),
      10,
    );
    expect(rows('contrasts')[0]).toMatchObject({ n: 7, p: 2 / 2 ** 7, verdict: 'withheld' });
  });

  test('are named in the finding where both arms lack a value by design', async () => {
    const { findings } = await withGaps(
      (arm, seed) => ({
        y: seed % 6 === (arm === 'b' ? 5 : 1) ? null : noise(arm, seed) - (arm === 'b') * 3,
      }),
      40,
    );
    expect(findings[0]).toMatch(
      /lower .*, among the 27 pairs of 40 that have a value in both arms:/,
    );
  });
});

test('pairs that failed in both arms are counted, and a setting with none is not averaged over', async () => {
  const { findings } = await analysed({
    cells: cross(['a', 'b'], ['short', 'long'], (arm, context) => ({ arm, context })),
    episode: ({ arm, context, seed }) =>
      context === 'long' || seed === 1 ? null : { y: noise(arm, seed) + 9 * (arm === 'b') },
  });
  expect(findings[0]).toMatch(
    /higher than with arm=a, where context=short, among the 11 pairs of 24 /,
  );
});

test('stand-ins that differ between the arms make no effect, though they are equally many', async () => {
  const { rows } = await analysed({
    cells,
    seeds: 24,
    y: [0, 100],
    episode({ arm, seed }) {
      const lost = range(6).map((agent) => randomFrom('lost', seed, agent).uniform() < 0.15);
      const standIn = arm === 'b' ? 90 : 10;
      return {
        y: mean(lost, (is, agent) => (is ? standIn : 50 + 3 * noise(arm, seed, agent))),
        calls: lost.flatMap((is, agent) => (is ? unreadable : call)({ agent })),
      };
    },
  });
  const [{ p, verdict, reason }] = rows('contrasts');

  expect(p).toBeLessThan(0.001);
  expect([verdict, reason]).toEqual([
    'withheld',
    expect.stringContaining('stand-ins seem to differ'),
  ]);
});

describe('one arm against a constant', () => {
  const against = async (episode, y?) => {
    const primary = { measure: 'y', against: 5 };
    const { rows, findings } = await analysed({ cells: [{}], seeds: 60, primary, y, episode });
    return { ...rows('main_effects')[0], finding: findings[0] };
  };

  test.each([undefined, [0, 12]])(
    'is withheld if its high values failed, in the range %j',
    async (range) => {
      const found = await against(
        ({ seed }) => (seed % 10 > 6 ? null : { y: 0.5 + (seed % 10) }),
        range,
      );
      expect(found.p).toBeLessThan(0.001);
      expect(found).toMatchObject({
        verdict: 'withheld',
        reason: expect.stringMatching(/^18 of 60 episodes failed/),
      });
    },
  );

  test('survives a few failures, and re-asks', async () => {
    const calls = [call({ valid: false }), call({ attempt: 2 })];
    const found = await against(({ seed }) => (seed < 3 ? null : { y: 7 + noise(seed), calls }));
    expect(found.verdict).toBe('effect');
  });

  test('speaks of those that have a value by design', async () => {
    const found = await against(({ seed }) => ({ y: seed % 2 ? null : 7 + noise(seed) }));
    expect(found.finding).toMatch(
      /tended to be above 5, among the 30 episodes of 60 that have a value/,
    );
  });
});

describe('a model that changed', () => {
  const changing = (isLater) =>
    analysed({
      cells,
      episode: ({ arm, seed }) => ({
        y: noise(arm, seed) + (arm === 'b') * 5,
        calls: [call({ served: isLater(arm, seed) ? 'v2' : 'v1' })],
      }),
    });

  test('between the arms withholds their contrast', async () => {
    const [row] = (await changing((arm) => arm === 'b')).rows('contrasts');
    expect(row).toMatchObject({
      verdict: 'withheld',
      reason: expect.stringMatching(/^test.a changed/),
      low: null,
    });
  });

  test('between the seeds does not', async () => {
    expect((await changing((_, seed) => seed > 6)).stated).toHaveLength(1);
  });
});

describe('identical episodes', () => {
  const repeated = ({ temperature, reply = 'Yes.', prompt = () => '', y, ...sweep }) =>
    analysed({
      cells,
      y: [0, 1],
      ...sweep,
      episode: ({ id, arm, seed, item }) => ({
        y: y ? y(arm, seed, item) : Number(arm === 'b'),
        calls: [call({ call: id, reply, temperature, prompt: prompt(seed) })],
      }),
    });

  test.each([
    [0, 'Yes.'],
    [0.7, 'The same long speech. '.repeat(20)],
  ])('count once at temperature %d, and it says so', async (temperature, reply) => {
    const { findings, warnings, rows } = await repeated({ temperature, reply });
    expect(rows('contrasts')[0]).toMatchObject({ n: 1, difference: 1, p: null, low: null });
    expect(findings[0]).toMatch(/^No claim .* the 12 pairs are copies of 1\.$/);
    expect(warnings[0]).toMatch(/^Of 24 episodes, 22 are identical copies/);
  });

  test('are not seen in short samples that agree by chance', async () => {
    const { rows, stated } = await repeated({
      temperature: 0.7,
      y: (arm, seed) => Number(arm === 'b' && seed > 3),
    });
    expect(rows('contrasts')[0]).toMatchObject({ n: 12, difference: 0.75 });
    expect(stated).toHaveLength(1);
  });

  test('have the same requests', async () => {
    const y = (arm, seed) => Number(seed > (arm === 'b' ? 30 : 67));
    const { rows } = await repeated({
      temperature: 0,
      seeds: 100,
      prompt: (seed) => `Offer ${seed}`,
      y,
    });
    expect(rows('contrasts')[0]).toMatchObject({ n: 100, difference: 0.37, verdict: 'effect' });
  });

  test('go by the requests’ temperature, and not by a parameter of that name', async () => {
    const hot = cells.map((cell) => ({ ...cell, temperature: 30 }));
    expect((await repeated({ temperature: 0, cells: hot })).rows('contrasts')[0].n).toBe(1);
  });

  test.each([() => 0, (arm, _, { at }) => Number(at < (arm === 'b' ? 7 : 4))])(
    'narrow no interval: %#',
    async (y) => {
      const items = range(12).map((at) => ({ id: `${at}`, at }));
      const [one, ten] = await Promise.all(
        [1, 10].map((seeds) => repeated({ temperature: 0, items, seeds, y })),
      );

      for (const name of ['contrasts', 'summary']) {
        const [{ low, high }] = one.rows(name);
        expect(ten.rows(name)[0]).toMatchObject({
          low: expect.closeTo(low, 9),
          high: expect.closeTo(high, 9),
        });
      }
    },
  );
});

test('the same question under four ids is one cluster', async () => {
  const { rows } = await analysed({
    cells,
    seeds: 1,
    items: range(24).map((at) => ({ id: `q${at}`, question: `Question ${at % 6}?` })),
    episode: ({ arm }) => ({ y: Number(arm === 'b') }),
  });
  expect(rows('contrasts')[0].p).toBe(2 / 2 ** 6);
});

test.each([
  ['arm', 'gain'],
  ['gain', 'arm'],
])('an interaction of withheld contrasts is withheld, with the axes %s and %s', async (...axes) => {
  const cells = cross(['a', 'b'], [1, 5], (arm, gain) => ({ arm, gain }));
  const { rows, findings } = await analysed({
    cells: cells.map((cell) => Object.fromEntries(axes.map((axis) => [axis, cell[axis]]))),
    primary: { measure: 'y', axis: axes[0] },
    episode: ({ arm, gain, seed }) => ({
      y: noise(arm, gain, seed) + (arm === 'b' ? 10 * gain : 0),
      calls: [call(arm === 'b' ? { finish: 'length' } : {})],
    }),
  });
  expect(rows('interactions')).toMatchObject([
    { verdict: 'withheld', reason: expect.stringContaining('raise max_tokens') },
  ]);
  expect(findings.join()).not.toContain('depends on');
});
