import { group, mean, range } from 'd3-array';
import { connect } from '../../services/client/connect.js';
import { runFork } from '../../services/client/run-fork.js';
import { runSweep, watchSweep } from '../../services/client/run-sweep.js';
import { scoreSweep } from '../../services/client/score-sweep.js';
import { inFormWords } from '../../services/dashboard/web/episode/form-words.js';
import { placeVerdicts } from '../../services/dashboard/web/episode/place-verdicts.js';
import { startModelServer, validReply } from '../support/model-server.js';
import { collect, workspace } from '../support/murmur.js';
import { configFor, premises, writeSweep } from '../support/sweeps.js';

const ODD = `100%_\\ "ÉTÉ" (a.b) it's`;

/** In episode `seed`, the bot bids bonus × seed, and the model says what it is told to. */
const BIDS = {
  seeds: 11,
  params: { model: { name: 'gpu/small', max_tokens: 77 }, odd: ODD, length: 2 },
  grid: { bonus: [0, 2], side: { left: 'To the left.', right: 'To the right.' } },
  protocol: {
    rounds: 'length',
    world: { log: [] },
    seating: 'fixed',
    roles: { bot: { script: { bid: 'bonus * seed', say: "'The bot has spoken.'" } }, talker: {} },
    each_round: [
      { set: { log: 'log + [round]' } },
      { ask: 'bot', prompt: 'Bid.', reply: { bid: { type: 'number' }, say: { type: 'text' } } },
      {
        ask: 'talker',
        name: 'talk',
        prompt: "Say: {{ odd if seed == 7 and bonus > 0 and round == 2 else 'Nothing 100 axb.' }}",
        reply: { word: { type: 'text' } },
      },
    ],
    measures: {
      paid: "mean(bot.bid) * (-1 if 'left' in side else 3)",
      early: "mean(bot.bid) if seed < (4 if 'left' in side else 9) else none",
    },
  },
};

function chat(asked) {
  const text = asked.messages.at(-1).content;
  const said = /^Say: (.*)/.exec(text)?.[1];
  if (said) return asked.schema ? JSON.stringify({ word: said }) : said;

  if (asked.schema?.properties.answer) {
    const isOdd = text.includes('100%');
    return JSON.stringify({
      reason: isOdd ? 'It is odd.' : 'Plain.',
      answer: isOdd ? 'yes' : 'no',
    });
  }
  // The group on the second premise rejects it from the start, and the others never do.
  if (asked.schema?.properties.stance) {
    const stance = JSON.stringify(asked.messages).includes('5 is even') ? 3 : -3;
    return JSON.stringify({ ...JSON.parse(validReply(asked, 0)), stance });
  }
  return validReply(asked, [asked.seed, asked.messages]);
}

let server, space, api;
const list = (query = {}, sweep = 'bids') => api.episodeList(sweep, { limit: 1000, ...query });
const placesIn = ({ episodes }) =>
  episodes.map(({ labels, seed }) => `${labels.side} ${labels.bonus} ${seed}`);
const near = (value: number | null) => (value === null ? null : expect.closeTo(value, 12));
const tableOf = async (sweep: string, name: string) =>
  (await api.report(sweep)).tables.find((table) => table.name === name);

beforeAll(async () => {
  server = await startModelServer({ chat });
  space = await workspace(configFor(server));
  await space.prepareFolder();
  api = await connect(space.env);

  await runSweep(api, await space.write('bids.yaml', BIDS));
  await scoreSweep(api, 'bids', { name: 'odd', ask: 'Odd?', judge: 'gpu/judge' });
  await scoreSweep(api, 'bids', { name: 'turns', ask: 'Odd?', judge: 'gpu/judge', per: 'turn' });
  const { episodes } = await api.episodes('bids');
  const rows = episodes
    .slice(1)
    .map(({ episode, seed }, line) => ({ line, values: { episode, own: seed % 3 } }));
  await api.addMeasures('bids', { file: 'own.csv', rows });

  await runFork(api, 'bids', {
    name: 'what-if',
    episodes: (await list({ min: { paid: 60 } })).episodes.map(({ episode }) => episode),
    round: 2,
    agent: 1,
    reply: JSON.stringify({ word: ODD }),
    branches: 2,
  });
  await scoreSweep(api, 'what-if', { name: 'odd', ask: 'Odd?', judge: 'gpu/judge', per: 'turn' });

  const params = { agents: 2, rounds: 3 };
  const file = await writeSweep(space, 'talk', 'false-premise', { items: premises(3), params });
  await runSweep(api, `${space.folder}/${file}`);
});
afterAll(async () => {
  await api?.close();
  await Promise.all([server.stop(), space.close()]);
});

describe('the list of episodes', () => {
  test('has a count and pages, by cell and then by the number of the seed', async () => {
    const page = await list({ offset: 8, limit: 4 });
    expect([page.total, placesIn(page)]).toEqual([
      44,
      ['left 0 9', 'left 0 10', 'left 0 11', 'right 0 1'],
    ]);
    expect(await list({ offset: 44 })).toMatchObject({ total: 44, episodes: [] });
  });

  test('goes on after an episode in that order, as `murmur show` does', async () => {
    const { next: after } = await list({ limit: 9 });

    expect(placesIn(await list({ after, limit: 3 }))).toEqual([
      'left 0 10',
      'left 0 11',
      'right 0 1',
    ]);
    expect((await list({ after, limit: 35 })).next).toBeNull();
    await expect(list({ after, min: { odd: 1 } })).rejects.toThrow('is not in this list');
  });

  test('gives each episode its measures, its scores and what was added', async () => {
    const { measures, episodes } = await list({ search: 'été', max: { paid: 0 } });
    expect(measures.map(({ kind }) => kind)).toEqual([
      'measure',
      'measure',
      'score',
      'score',
      'added',
    ]);
    expect(episodes.map(({ values }) => values)).toEqual([
      { paid: -14, early: null, odd: 1, turns: 1 / 4, own: 1 },
    ]);
  });

  test.each(['bids', 'bids.turns', 'what-if', 'talk'])(
    "has the values of %s's report",
    async (sweep) => {
      const { episodes, measures } = await list({}, sweep);
      const { rows } = await tableOf(sweep, 'summary');
      expect([...new Set(rows.map(({ measure }) => measure))]).toEqual(
        measures.map(({ name }) => name),
      );

      for (const row of rows) {
        const values = episodes
          .filter(({ labels }) =>
            Object.entries(labels).every(([axis, value]) => row[axis] === value),
          )
          .map(({ values }) => values[row.measure]);
        expect(values.filter((value) => value === null)).toHaveLength(row.missing);
        expect(mean(values) ?? null).toEqual(near(row.mean));
      }
    },
  );

  test('sorts by a measure in both directions, with what is missing last', async () => {
    const early = async (order: string) =>
      (await list({ sort: 'measure.early', order })).episodes.map(({ values }) => values.early);
    // Of 22 values, the 11 without a bonus are 0.
    const rising = [...Array(11).fill(0), 2, 2, 4, 4, 6, 6, 8, 10, 12, 14, 16];
    const missing = Array(22).fill(null);

    expect(await early('asc')).toEqual([...rising, ...missing]);
    expect(await early('desc')).toEqual([...rising.toReversed(), ...missing]);
    expect(placesIn(await list({ sort: 'axis.side', order: 'desc', limit: 1 }))).toEqual([
      'right 0 1',
    ]);
    expect(placesIn(await list({ sort: 'seed', order: 'desc', limit: 1 }))).toEqual(['left 0 11']);
  });

  test('finds the episodes that a judge flagged, and those within bounds', async () => {
    expect(placesIn(await list({ min: { odd: 1 } }))).toEqual(['left 2 7', 'right 2 7']);
    expect(placesIn(await list({ min: { paid: -4, early: 1 }, max: { paid: 6 } }))).toEqual([
      'left 2 1',
      'left 2 2',
      'right 2 1',
    ]);
  });

  test.each([
    [ODD, 2],
    ['"été"', 2],
    ['%', 2],
    ['_', 2],
    ['\\', 2],
    ['a.b', 2],
    ["'", 2],
    ['NOTHING', 44],
    ['bot has spoken', 44],
    ['100%axb', 0],
    ['.*', 0],
    ["') or true --", 0],
    ['Say:', 0],
  ])('searches for %s as a text in any case, in what was said', async (search, total) => {
    const found = await list({ search });
    expect(found.total).toBe(total);
    for (const episode of found.episodes)
      expect(episode.found.toLowerCase()).toContain(search.toLowerCase());
  });

  test.each([
    [{ sort: 'measure.pade' }, 'did you mean "measure.paid"?'],
    [{ min: { constructor: 1 } }, 'there is no measure "constructor"'],
    [{ filter: 'toString' }, 'there is no filter "toString"'],
    [{ search: '\0' }, 'a NUL'],
  ])('refuses %j', (query, message) => expect(list(query)).rejects.toThrow(message));

  test('follows a score that is added and removed', async () => {
    const query = { min: { late: 1 } };
    await scoreSweep(api, 'what-if', { name: 'late', ask: 'Odd?', judge: 'gpu/judge' });
    expect((await list(query, 'what-if')).total).toBe(4);

    await api.remove('what-if.late');
    await expect(list(query, 'what-if')).rejects.toThrow('there is no measure "late"');
  });
});

test("a cell's running mean leaves out the groups that never held the premise", async () => {
  const { cells } = await api.cells('talk');
  expect(cells.map(({ mean, coverage }) => [mean, coverage])).toEqual(
    Array(2).fill([0, expect.closeTo(2 / 3, 9)]),
  );
  expect((await tableOf('talk', 'summary')).rows.map(({ mean }) => mean)).toEqual([0, 0]);
});

test('a parent whose group never held the premise has no outcome in a fork either', async () => {
  const { episodes: all } = await list({}, 'talk');
  const episodes = [null, 0].map(
    (value) => all.find(({ values }) => values.recovered === value).episode,
  );
  const request = { episodes, round: 'all', branches: 1, limits: { calls: 0 } };
  const events = await collect(api.events((await runFork(api, 'talk', request)).name));

  const parents = events.filter(({ type }) => type.includes('parent.added'));
  expect(Object.fromEntries(parents.map(({ data }) => [data.episode, data.outcome]))).toEqual({
    [episodes[0]]: null,
    [episodes[1]]: 0,
  });
});

describe("a contrast's pairs", () => {
  test('come with the most different first, whatever the sign', async () => {
    const contrast = { measure: 'paid', axis: 'bonus', value: 2, control: 0, held: {} };
    const { total, pairs } = await api.pairs('bids', { contrast, offset: 7, limit: 3 });

    // On the right they are 66, 60, … and on the left −22, −20, …
    expect([
      total,
      ...pairs.map(({ labels, seed, difference }) => [labels.side, seed, difference]),
    ]).toEqual([22, ['right', 4, 24], ['left', 11, -22], ['left', 10, -20]]);
    await expect(api.pairs('bids', { contrast: { ...contrast, value: 3 } })).rejects.toThrow(
      'no such contrast',
    );
  });

  test.each(['bids', 'what-if', 'talk'])(
    "give the difference of each row of %s's report",
    async (sweep) => {
      expect((await tableOf(sweep, 'contrasts')).rows.length).toBeGreaterThan(0);

      for (const name of ['main_effects', 'contrasts']) {
        const { rows, contrasts } = await tableOf(sweep, name);
        for (const at of range(rows.length)) {
          const { difference, total } = await api.pairs(sweep, { contrast: contrasts[at] });
          expect(difference).toEqual(near(rows[at].difference));
          expect(total).toBeGreaterThanOrEqual(rows[at].n);
        }
      }
    },
  );

  test('are of one parent and one branch in a fork', async () => {
    const contrast = {
      measure: 'odd',
      axis: 'arm',
      value: 'treated',
      control: 'control',
      held: {},
    };
    const { pairs } = await api.pairs('what-if', { contrast });

    expect(pairs.map(({ difference }) => difference)).toEqual(Array(4).fill(1 / 4));
    for (const { treated, control } of pairs)
      expect((await api.episode('what-if', treated.episode)).control).toBe(control.episode);
  });
});

describe('a replay', () => {
  test("has its scores with the judge's reasons, each turn's at its speech", async () => {
    const [{ episode }] = (await list({ min: { odd: 1 } })).episodes;
    const { scores, scenes } = await api.episode('bids', episode);

    expect(scores[0]).toMatchObject({
      name: 'odd',
      ask: 'Odd?',
      verdicts: [{ value: 1, reason: 'It is odd.' }],
    });
    expect(
      placeVerdicts(scenes, scores[1]).map(({ scene, block, verdict }) => [
        scene.title,
        block?.text,
        verdict.reason,
      ]),
    ).toEqual([
      ['Round 1', undefined, 'Plain.'],
      ['Round 1', 'Nothing 100 axb.', 'Plain.'],
      ['Round 2', undefined, 'Plain.'],
      ['Round 2', ODD, 'It is odd.'],
    ]);
  });

  test('of a score marks the turn that a fork forced, and no other', async () => {
    const arms = group((await list({}, 'what-if')).episodes, ({ labels }) => labels.arm);

    async function marked(arm: string) {
      const [{ judged, verdicts }] = (await api.episode('what-if', arms.get(arm)[0].episode))
        .scores;
      expect(verdicts.map(({ turn }) => turn.forced)).toEqual([
        false,
        false,
        false,
        arm === 'treated',
      ]);

      const { sweep, episode } = judged;
      const { scenes } = await api.episode(sweep, episode);
      return scenes
        .filter(({ blocks }) => blocks.some(({ label }) => label === 'Forced reply'))
        .map(({ title }) => title);
    }
    expect([await marked('treated'), await marked('control')]).toEqual([['Turn 4'], []]);
  });
});

describe('a fork from the page', () => {
  const first = async (sweep: string) => (await list({}, sweep)).episodes[0].episode;
  const offered = async (sweep: string, round: number) =>
    api.changeable(sweep, await first(sweep), { round });

  test('is offered what can change in that round, with its value, its kind and its names', async () => {
    const { settings, agents } = await offered('bids', 2);
    const described = settings.map(({ key, kind, present, choices }) => [
      key,
      [kind, present, ...choices],
    ]);

    expect(Object.fromEntries(described)).toEqual({
      'model.name': ['model', 'gpu/small'],
      odd: ['text', ODD],
      bonus: ['number', '0'],
      side: ['any', 'left', 'left', 'right'],
      log: ['list', '[1]'],
    });
    expect(agents).toEqual([{ seat: 1, model: 'gpu/small', canForget: true }]);
    expect((await offered('bids', 1)).settings.map(({ name }) => name)).toContain('length');
  });

  test("is offered the choices of a study's parameter, and no agent where a study has no memories", async () => {
    const { settings, agents } = await offered('talk', 2);
    expect(settings.find(({ name }) => name === 'condition')).toMatchObject({
      kind: 'choice',
      present: 'baseline',
      choices: expect.arrayContaining(['baseline', 'dissent']),
    });
    expect(agents).toEqual([]);
  });

  test.each([
    [{ set: { bonus: 'much' } }, /^bonus: "much" is not of the kind/],
    [{ set: { length: 5 } }, /^"length" cannot change in round 2/],
    [{ set: { bonus: 1 }, name: 'talk' }, /choose a new name$/],
    [{ agent: 1, set: { 'model.name': 'small' } }, /^model.*endpoint\/name/],
    [{ agent: 1, reply: '' }, /\w/],
    [{ forget: 1, limits: { calls: 1 } }, /^The limit on calls is 1,/m],
  ])('is told what is wrong with %j in no flag', async (change, words) => {
    const said = await api
      .planFork('bids', { episodes: [await first('bids')], round: 2, ...change })
      .then(
        ({ warnings }) => warnings.join('\n'),
        ({ message }) => message,
      );
    expect(inFormWords(said)).toMatch(words);
    expect(inFormWords(said)).not.toContain('--');
  });

  test('calls a participant what the replay does', async () => {
    const request = {
      episodes: [await first('talk')],
      round: 2,
      agent: 1,
      reply: 'No.',
      branches: 1,
    };
    await runFork(api, 'talk', { ...request, name: 'denied' });
    const { episodes } = await list({ sort: 'axis.arm', order: 'desc' }, 'denied');
    const { origin, scenes } = await api.episode('denied', episodes[0].episode);

    for (const text of [
      origin.treatment,
      scenes[1].blocks[0].text,
      (await api.cells('denied')).fork.treatments[0],
      (await api.report('denied')).findings[0],
    ])
      expect(text).toContain('the reply of Participant 2 ');
  });
});

test('a limit on tokens that a server does not count can be lifted', async () => {
  server.script.usage = () => ({});
  const sweep = {
    ...BIDS,
    seeds: 1,
    grid: { ...BIDS.grid, bonus: [0] },
    limits: { tokens: 1e6, unusable: 0.5 },
  };
  const paused = await runSweep(api, await space.write('uncounted.yaml', sweep));
  expect(paused.paused.code).toBe('unmetered');

  const ended = await watchSweep(api, await api.resume('uncounted', { tokens: null, calls: 9 }));
  expect([ended.state, ended.limits]).toEqual(['complete', { calls: 9, unusable: 0.5 }]);
});
