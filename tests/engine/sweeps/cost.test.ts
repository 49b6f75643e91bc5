import { join } from 'node:path';
import { sum } from 'd3-array';
import { costOf } from '../../../core/calls/spend.js';
import { statusText } from '../../../services/cli/print/status.js';
import { connect } from '../../../services/client/connect.js';
import { readTable } from '../../../services/client/read-table.js';
import { runSweep } from '../../../services/client/run-sweep.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startModelServer } from '../../support/model-server.js';
import { collect, workspace } from '../../support/murmur.js';
import { configFor, writeSweep } from '../../support/sweeps.js';
import { PRICES, vendor } from '../../support/vendor.js';

test("a price that is not given is the input's", () => {
  const usage = {
    input_tokens: 7e6,
    cached_tokens: 4e6,
    cache_write_tokens: 2e6,
    output_tokens: 1e6,
  };
  const at = (m) => costOf(new Map([['gpu', { prices: { m } }]]), { model: 'gpu/m', ...usage });

  expect(at({ input: 2, output: 10 })).toBe(14 + 10);
  expect(at({ input: 2, cached_input: 0, output: 10 })).toBe(6 + 10);
  expect(at({ input: 2, cached_input: 0.5, cache_write: 3, output: 10 })).toBe(2 + 2 + 6 + 10);
});

describe("the paper's game, on a server that caches prompts of 512 tokens", () => {
  let server, space, api, before, now, pair;

  const PAIR = { agents: 2, links: 2 };

  async function play(name, params = {}, more = {}) {
    const { usage, totals } = vendor(512);
    server.script.usage = usage;
    const file = await writeSweep(space, name, 'network-games', {
      seeds: 1,
      params: { game: 'pgg', agents: 10, rounds: 20, links: 40, ...params },
      grid: {},
      ...more,
    });
    const status = await runSweep(api, join(space.folder, file));
    return { status, ...totals };
  }

  beforeAll(async () => {
    server = await startModelServer({ remember: false });
    space = await workspace(configFor(server, { prices: { small: PRICES } }));
    await copyEmptyDatabase(join(space.folder, 'home/postgres'));
    api = await connect(space.env);

    before = await play('before', { conversation: false });
    now = await play('now');
    pair = await play('pair', PAIR);
  });
  afterAll(async () => {
    await api.close();
    await Promise.all([server.stop(), space.close()]);
  });

  test("costs at most 0.3 of what it does in one message, and Murmur's figure is the bill", () => {
    expect(now.bill / before.bill).toBeLessThanOrEqual(0.3);
    for (const { status, bill } of [before, now]) expect(status.totals.cost).toBeCloseTo(bill, 10);
  });

  test('has its cached tokens in its calls and its status, and verifies', async () => {
    const calls = await collect(readTable(api, 'now', 'calls'));

    expect(sum(calls, (call) => call.cached_tokens)).toBe(now.cached);
    expect(statusText(now.status)).toContain(` ${Math.round((100 * now.cached) / now.input)}% `);
    expect((await api.verify('pair')).problems).toEqual([]);
  });

  test('has that cost in the report of a sweep that reuses it', async () => {
    await play('again', PAIR, { reuse: ['pair'] });
    const { methods } = await api.report('again');

    expect(methods.reused).toMatchObject([{ cost: expect.closeTo(pair.bill, 10) }]);
  });

  test('is held to a limit on what it really costs', async () => {
    const { status, bill } = await play('limited', PAIR, { limits: { cost: 0.8 * pair.bill } });

    expect(status.paused.code).toBe('limit_reached');
    expect(bill / pair.bill).toBeGreaterThanOrEqual(0.8);
    expect(bill / pair.bill).toBeLessThan(0.9);
  });
});
