import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { pagesOf } from '../../services/client/pages.js';
import { runFork } from '../../services/client/run-fork.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { scoreSweep } from '../../services/client/score-sweep.js';
import { collect } from '../support/murmur.js';
import type { Site } from './site.js';

/** The seller asks first and sits last, and the steps' names run against the alphabet. */
const MARKET = parse(`
  params: { model: gpu/small }
  grid: { tax: [0, 1] }
  protocol:
    rounds: 2
    seating: fixed
    world: { sales: 0 }
    roles:
      buyer: { vars: { spent: 0, seen: [] } }
      seller:
    before:
      - { ask: buyer, name: survey, prompt: Ready?, reply: { ready: { type: boolean } } }
    each_round:
      - ask: seller
        name: quote
        prompt: 'Say {{ 10 * round + seed + tax }}.'
        reply: { price: { type: integer, to: all, otherwise: 0 }, note: { type: text } }
      - { ask: buyer, name: bid, when: round == 1, prompt: Say 7., reply: { offer: { type: integer } } }
      - { for: buyer, set: { spent: 'me.spent + seller[0].price / 2', seen: 'me.seen + [round]' } }
      - set: { sales: sales + 1 }
    measures: { spent: 'buyer[0].spent' }`);

export function measureTests(site: Site) {
  const add = (sweep: string, rows: object[]) =>
    site.space.withApi((api) =>
      api.addMeasures(sweep, {
        file: 'own.csv',
        rows: rows.map((values, at) => ({ line: at + 2, values })),
      }),
    );
  const report = (sweeps: string | string[]) => site.space.withApi((api) => api.report(sweeps));
  const contrastOf = async (sweep: string, name: string) =>
    (await site.space.table(sweep, 'contrasts')).filter(({ measure }) => measure === name);

  /** The model says the number that it is asked for, and the seller's first reply cannot be read. */
  async function play(name: string, keys: object) {
    site.server.script.chat = ({ messages, schema }) => {
      const said = Number(
        messages
          .map(({ content }) => content)
          .join()
          .match(/(?<=Say )\d+/g)
          ?.at(-1),
      );
      if (schema.properties.note && messages.filter(({ role }) => role !== 'system').length === 1)
        return 'Hm.';
      const values = { ready: true, price: said, note: '007', offer: said };
      return JSON.stringify(
        Object.fromEntries(Object.keys(schema.properties).map((key) => [key, values[key]])),
      );
    };
    const file = await site.space.write(`${name}.yaml`, { ...MARKET, ...keys });
    await site.space.withApi((api) => runSweep(api, file));
    return site.space.table(name, 'episodes');
  }

  test('a file of measures is analysed as exploratory, replaced whole, archived and withdrawn', async () => {
    const { space } = site;
    const primary = { measure: 'spent', axis: 'tax' };
    const episodes = await play('measured', { seeds: 8, primary });
    expect(await contrastOf('measured', 'mood')).toEqual([]);

    const lines = episodes.map(
      ({ episode, seed, tax }) => `${episode},${seed + 2.5 * tax},${seed > 1 ? 'True' : 'NA'}`,
    );
    await space.write('own.csv', ['episode,mood,polite', ...lines].join('\n'));
    expect(await space.ok('measure', 'measured', 'own.csv')).toBe(
      'mood: added, with a value for 16 of 16 finished episodes.\npolite: added, with a value for 14 of 16 finished episodes.\n',
    );
    const { events, state } = await space.status('measured');
    expect(await space.ok('measure', 'measured', 'own.csv')).toContain('mood: unchanged');
    expect([state, (await space.status('measured')).events]).toEqual(['complete', events]);

    expect(await contrastOf('measured', 'mood')).toMatchObject([{ n: 8, difference: 2.5 }]);
    const { findings, warnings } = await report('measured');
    expect(findings.filter((it) => it.startsWith('Confirmatory'))).toEqual([
      expect.stringMatching(/^Confirmatory: [^]*spent/i),
    ]);
    expect(findings.filter((it) => it.includes('mood'))).toEqual([
      expect.stringMatching(/^Exploratory.*added after the run/),
    ]);
    expect(warnings.join()).toContain('polite has a value for 14 of 16');
    await add(
      'measured',
      episodes.map(({ episode, seed, tax }) => ({ episode, wavy: (seed % 3) * tax })),
    );
    const { measure } = await space.withApi((api) => api.power('measured', { measure: 'wavy' }));
    await add('measured', [{ episode: episodes[0].episode, wavy: null }]);
    expect(measure).toBe('wavy');

    const some = episodes.filter(({ seed }) => seed <= 6);
    await add(
      'measured',
      some.map(({ episode, seed, tax }) => ({ episode, mood: seed - tax, polite: null })),
    );
    await space.withApi(async (api) => {
      const archive = await text(await api.archive('measured'));
      await api.import(() => Readable.from(archive), 'measured-copy');
    });

    expect(await contrastOf('measured-copy', 'mood')).toMatchObject([{ n: 6, difference: -1 }]);
    expect(await contrastOf('measured-copy', 'polite')).toEqual([]);
    expect((await report('measured-copy')).warnings.join()).toContain('mood was replaced 1 time.');
    const { added_measures: rows } = await space.tables('measured-copy');
    expect(rows.map(({ value, seed, tax }) => value - seed + tax)).toEqual(Array(12).fill(0));

    const joint = (await report(['measured', 'measured-copy'])).tables.find(
      ({ name }) => name === 'contrasts',
    );
    expect(joint.rows.filter((row) => row.measure === 'mood' && row.axis === 'tax')).toMatchObject(
      Array(2).fill({ n: 6, difference: -1 }),
    );

    const question = { name: 'mood', ask: 'Glad?', judge: 'gpu/judge' };
    await expect(space.withApi((api) => scoreSweep(api, 'measured', question))).rejects.toThrow(
      'has a measure "mood"',
    );
  });

  test('a file is typed as items are, and its booleans alone are shares', async () => {
    const { space } = site;
    const episodes = await play('typed', { seeds: 8 });
    const lines = episodes.map(
      ({ episode, seed, tax }) => `${episode};${seed},5;${tax ? 'TRUE' : 'FALSE'};${tax}`,
    );
    await space.write('own.csv', ['episode;mood;polite;gift', ...lines].join('\n'));

    const { code, stderr } = await space.cli('measure', 'typed', 'own.csv');
    expect([code > 0, stderr]).toEqual([true, expect.stringMatching(/own.csv:2: .*--decimal ,/)]);
    await space.ok('measure', 'typed', 'own.csv', '--decimal', ',');

    const moods = (await space.table('typed', 'added_measures')).filter(
      (it) => it.measure === 'mood',
    );
    expect(moods.map(({ value, seed }) => value - seed)).toEqual(Array(16).fill(0.5));
    const { findings } = await report('typed');
    expect(findings.find((it) => it.includes('polite'))).toContain('100');
    expect(findings.find((it) => it.includes('gift'))).not.toContain('100');

    await space.write('own.csv', `episode,gift\n${episodes[0].episode},NA`);
    expect(await space.ok('measure', 'typed', 'own.csv')).toContain('gift: withdrawn');
  });

  test('an effect is withheld if the episodes that were left without a value could explain it', async () => {
    const episodes = await play('picked', { seeds: 24 });
    // Both arms have the same values, in another order, and one arm loses its lower half.
    const rows = episodes.map(({ episode, seed, tax }) => ({
      episode,
      mood: tax ? 25 - seed : seed,
      tax,
    }));
    await add(
      'picked',
      rows
        .filter(({ mood, tax }) => !tax || mood > 12)
        .map(({ episode, mood }) => ({ episode, mood })),
    );
    expect(await contrastOf('picked', 'mood')).toMatchObject([
      { difference: 12, verdict: 'withheld', reason: expect.stringContaining('missing') },
    ]);
  });

  test('a sheet with any fault is refused whole, by its line', async () => {
    const [{ episode }, { episode: other }] = await play('faulty', { seeds: 1 });
    const [{ episode: unplayed }] = await play('unplayed', { seeds: [9], limits: { calls: 0 } });
    const good = { episode, mood: 1 };

    for (const [rows, told] of [
      [[good, { episode: unplayed, mood: 1 }], 'own.csv:3: sweep "faulty" has no episode'],
      [[good, good], 'own.csv:3: episode \\S+ is also in row 2'],
      [[good, { episode: other, mood: '0,5' }], 'own.csv:3: mood is "0,5"'],
      [[{ episode, mood: [1] }], 'mood is \\[1]'],
      [[{ ...good, spent: 1 }], '"spent": sweep "faulty" has a measure of that name'],
      [[{ ...good, tax: 0, seed: 1 }], '"tax": .* has a column[^]*"seed"'],
      [[{ ...good, 'Unnamed: 0': 0 }], '"Unnamed: 0": start with a letter'],
      [[{ ...good, blank: null }], '"blank" has no value'],
      [[{ id: episode, mood: 1 }], 'no column "episode"'],
      [[{ episode }], 'add a column for each measure'],
      [[], 'no rows'],
    ]) {
      await expect(add('faulty', rows)).rejects.toThrow(new RegExp(told));
    }
    await expect(add('unplayed', [{ episode: unplayed, mood: 1 }])).rejects.toThrow(
      'is not finished',
    );
    expect(await site.space.table('faulty', 'added_measures')).toEqual([]);
  });

  test("a fork has measures of its own, and its variables tell of each branch's model", async () => {
    const parents = await play('rooted', { seeds: 2, grid: { tax: [0] } });
    await add(
      'rooted',
      parents.map(({ episode }) => ({ episode, mood: 1 })),
    );
    const fork = { name: 'sprout', round: 2, set: { model: 'gpu/large' }, branches: 1 };
    await site.space.withApi((api) => runFork(api, 'rooted', fork));
    expect(await site.space.table('sprout', 'added_measures')).toEqual([]);

    const branches = await site.space.table('sprout', 'episodes');
    await add(
      'sprout',
      branches.map(({ episode, arm }) => ({ episode, mood: arm === 'treated' })),
    );
    expect(await contrastOf('sprout', 'mood')).toMatchObject([{ difference: 1 }]);

    const rows = await site.space.table('sprout', 'variables');
    const seller = rows.filter(
      ({ arm, role, seed }) => arm === 'treated' && role === 'seller' && seed === 1,
    );
    expect(seller.map(({ model }) => model)).toEqual(['gpu/small', 'gpu/small', 'gpu/large']);
  });

  test('variables are typed, and turns and calls are in the order of play, in pages of any size', async () => {
    const { space } = site;
    await play('market', { seeds: 1 });
    const untaxed = async (table: string, ...columns: string[]) =>
      (await space.table('market', table))
        .filter(({ tax }) => tax === 0)
        .map((row) => columns.map((name) => row[name]));

    expect((await space.withApi((api) => api.table('market', 'variables'))).columns).toMatchObject({
      ready: 'boolean',
      price: 'integer',
      note: 'text',
      spent: 'number',
      seen: 'text',
      sales: 'integer',
    });
    expect(
      await untaxed(
        'variables',
        'round',
        'role',
        'ready',
        'price',
        'note',
        'offer',
        'spent',
        'seen',
        'sales',
      ),
    ).toEqual([
      [0, 'buyer', true, null, null, null, 0, '[]', 0],
      [0, 'seller', null, null, null, null, null, null, 0],
      [1, 'buyer', null, null, null, 7, 5.5, '[1]', 1],
      [1, 'seller', null, 11, '007', null, null, null, 1],
      [2, 'buyer', null, null, null, null, 16, '[1,2]', 2],
      [2, 'seller', null, 21, '007', null, null, null, 2],
    ]);
    expect((await untaxed('turns', 'round', 'field')).join(' ')).toBe(
      '0,ready 1,price 1,note 1,offer 2,price 2,note',
    );
    expect((await untaxed('calls', 'purpose', 'attempt')).join(' ')).toBe(
      'before:survey,1 quote,1 quote,2 bid,1 quote,1',
    );

    for (const table of ['variables', 'turns', 'calls']) {
      const pages = await space.withApi((api) =>
        collect(
          pagesOf((after) =>
            api.send(`/v1/sweeps/market/tables/${table}?limit=3${after ? `&after=${after}` : ''}`, {
              method: 'GET',
            }),
          ),
        ),
      );
      expect(pages.length).toBeGreaterThan(3);
      expect(pages.flatMap(({ rows }) => rows)).toEqual(await space.table('market', table));
    }
  });

  test('the methods of a sweep that reused its replies give what they cost, though their sweep is gone', async () => {
    await play('paid', { seeds: 2 });
    const { totals } = await site.space.status('paid');
    await play('copied', { seeds: 2, reuse: ['paid'] });
    expect((await report(['paid', 'copied'])).methods.reused).toEqual([]);

    await site.space.withApi((api) => api.remove('paid'));
    const {
      spend,
      reused: [first, ...others],
    } = (await report('copied')).methods;
    expect([spend[0].calls, others, totals.cost > 0]).toEqual([0, [], true]);
    expect({
      calls: first.calls,
      tokens: first.input_tokens + first.output_tokens,
      cost: first.cost,
    }).toEqual(totals);
  });
}
