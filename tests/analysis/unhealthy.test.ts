import { cross, range } from 'd3-array';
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

test('an effect made by cut replies is not claimed, and the finding says what remains', async () => {
  const isCut = (seed) => seed % 5 < 3;
  const { findings, stated, rows } = await talk(
    (asked, seed) => isCut(seed) && call({ ...asked, finish: 'length' }),
    { differs: isCut, seeds: 20 },
  );

  expect(stated).toEqual([]);
  expect(findings[0]).toMatch(
    /^No claim .* cut at the token cap unevenly \(60.0% in arm=b, against 0.0% in arm=a\); without those episodes, 8 pairs remain \(/,
  );
  expect(rows('health')[1]).toMatchObject({ arm: 'b', questions: 400, cut: 0.6, invalid: 0 });
});

test('an effect that remains without the cut replies is claimed, with the caveat', async () => {
  const { findings } = await talk(
    (asked, seed) => seed < 4 && call({ ...asked, finish: 'length' }),
  );
  expect(findings[0]).toMatch(/^Mean y was lower at arm=b.* cut .* 9 pairs remain/);
});

test('silence in the last round alone is noticed', async () => {
  const { findings, stated } = await talk(
    (asked) => asked.round === 30 && asked.agent < 2 && unreadable(asked),
    { rounds: 30 },
  );
  expect(stated).toEqual([]);
  expect(findings[0]).toMatch(
    /Last-round replies were re-asked and invalid unevenly \(40.0% in arm=b/,
  );
});

test('actions that come from the reminder are named as re-asks', async () => {
  const { findings, stated, rows } = await talk(
    (asked) =>
      asked.round % 2 === 1 && [call({ ...asked, valid: false }), call({ ...asked, attempt: 2 })],
  );
  expect(stated).toEqual([]);
  expect(findings[0]).toMatch(/re-asked unevenly \(50.0% in arm=b.* no pair remains/);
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

test('a missing outcome drops its pair, and withholds an effect that it could have made', async () => {
  const withGaps = (y) =>
    analysed({ cells, seeds: 30, episode: ({ arm, seed }) => ({ y: y(arm, seed) }) });

  const few = await withGaps((arm, seed) =>
    arm === 'b' && seed < 5 ? null : noise(arm, seed) + (arm === 'b') * 9,
  );
  expect(few.rows('summary')[1]).toMatchObject({ n: 26, missing: 4 });
  expect(few.findings[0]).toMatch(
    /^Mean y was higher .* missing unevenly \(13.3% in arm=b.* 26 pairs remain/,
  );

  const most = await withGaps((arm, seed) =>
    arm === 'b' && seed > 10 ? null : Number(arm === 'b' || seed > 10),
  );
  expect(most.rows('contrasts')[0]).toMatchObject({ n: 10, difference: 1 });
  expect(most.findings[0]).toMatch(/^No claim .* missing unevenly/);
});

describe('identical episodes', () => {
  const repeated = (temperature, reply, y = (arm) => Number(arm === 'b')) =>
    analysed({
      cells: cells.map((cell) => ({ ...cell, model: { name: 'test/a', temperature } })),
      episode: ({ arm, seed }) => ({ y: y(arm, seed), calls: [call({ reply })] }),
    });

  test.each([
    [0, 'Yes.'],
    [0.7, 'The same long speech. '.repeat(20)],
  ])('count once at temperature %d, and it says so', async (temperature, reply) => {
    const { findings, warnings, rows } = await repeated(temperature, reply);
    expect(rows('contrasts')[0]).toMatchObject({ n: 1, difference: 1, p: null, low: null });
    expect(findings[0]).toMatch(/^No claim .* the 12 pairs are copies of 1\.$/);
    expect(warnings[0]).toMatch(/^Of 24 episodes, 22 are identical copies/);
  });

  test('are not seen in short samples that agree by chance', async () => {
    const { rows, stated } = await repeated(0.7, 'Yes.', (arm, seed) =>
      Number(arm === 'b' && seed > 3),
    );
    expect(rows('contrasts')[0]).toMatchObject({ n: 12, difference: 0.75 });
    expect(stated).toHaveLength(1);
  });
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
