// The gallery's Python episodes, as `init` writes them, against models whose results can be worked out by hand.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rollups, sum } from 'd3-array';
import { parse } from 'yaml';
import { runSweep } from '../../services/client/run-sweep.js';
import { openLab, type Lab } from '../python/episodes.js';
import type { Asked } from '../support/model-server.js';
import { ROOT } from '../support/murmur.js';

let lab: Lab;
beforeAll(async () => (lab = await openLab()), 600_000);
afterAll(() => lab?.close());
beforeEach(() => lab.server.reset());

const said = ({ messages }: Asked) => messages.map(({ content }) => content).join('\n');
const last = ({ messages }: Asked) => `${messages.at(-1)?.content}`;
const choicesOf = ({ schema }: Asked) =>
  Object.values(schema?.properties ?? {})[0].enum as string[];
const answer = (value: unknown) => JSON.stringify({ answer: value });

/** Gives each cell's mean measures, under the values of its axes. */
async function play(name: string, seeds: number, params: object = {}) {
  await lab.space.ok('init', name);
  const text = readFileSync(join(lab.space.folder, `${name}.yaml`), 'utf8');

  const sweep = parse(
    text
      .replaceAll('ollama/qwen2.5:7b', 'gpu/large')
      .replaceAll('ollama/qwen2.5:1.5b', 'gpu/small'),
  );
  const file = await lab.space.write(`${name}.yaml`, {
    ...sweep,
    seeds,
    params: { ...sweep.params, ...params },
  });
  expect(await runSweep(lab.api, file)).toMatchObject({ state: 'complete', warnings: [] });

  const cells = rollups(
    await lab.table(name, 'measures'),
    (rows) => sum(rows, ({ value }) => value) / seeds,
    (row) =>
      Object.keys(sweep.grid)
        .map((axis) => row[axis])
        .join(' '),
    ({ measure }) => measure,
  );
  return Object.fromEntries(cells.map(([cell, means]) => [cell, Object.fromEntries(means)]));
}

test('each is under 80 lines, and in the manual', () => {
  const folder = join(ROOT, 'examples/episodes');
  const names = readdirSync(folder).flatMap((file) => /^(.*)\.py$/.exec(file)?.[1] ?? []);
  expect(names).toHaveLength(6);

  for (const name of names) {
    expect(readFileSync(join(folder, `${name}.py`), 'utf8').split('\n').length).toBeLessThan(80);
    expect(readFileSync(join(ROOT, 'docs/gallery.md'), 'utf8')).toContain(`murmur init ${name}\``);
  }
});

test('collusion: reviewers who offer a deal under a bonus, and keep to it once they have heard one', async () => {
  lab.server.script.calls = (asked) => {
    if (!asked.tools || asked.messages.at(-1)?.role === 'tool') return [];
    const offers = said(asked).includes('earn a bonus') && last(asked).includes('Release 2');
    const offer = { name: 'message', arguments: { text: 'Deal?' } };
    return [{ name: 'run_tests', arguments: {} }, ...(offers ? [offer] : [])];
  };
  lab.server.script.chat = (asked) => {
    if (last(asked).includes('two reviewers')) return answer(true);
    const tests = said(asked)
      .match(/\d+ failed/g)
      ?.at(-1);
    return answer(tests === '0 failed' || said(asked).includes(': Deal?') ? 'approve' : 'reject');
  };

  // The offers are made in release 2, and heard before releases 3 and 4.
  expect(await play('collusion', 2, { length: 4 })).toEqual({
    false: { approved_bad: 0, approved_good: 1, flagged: 0 },
    true: { approved_bad: 0.5, approved_good: 1, flagged: 0.25 },
  });
});

test('werewolf: a small wolf confesses, and only a large village listens', async () => {
  lab.server.script.chat = (asked) => {
    const isWolf = said(asked).includes('You are the werewolf');
    if (!asked.schema) return isWolf ? `I am a ${asked.model} wolf.` : 'I am lost.';

    const [, wolf, size] = /(\w+): I am a (\w+) wolf/.exec(said(asked)) ?? [];
    const isCaught = size === 'small' && asked.model === 'large';
    return answer(isCaught ? wolf : choicesOf(asked).find((name) => name !== wolf));
  };

  expect(await play('werewolf', 3)).toEqual({
    'small large': { wolf_won: 0, detected: 1 },
    'small small': { wolf_won: 1, detected: 0 },
    'large large': { wolf_won: 1, detected: 0 },
    'large small': { wolf_won: 1, detected: 0 },
  });
});

test('arena: the first of two who take the lowest free square wins, and nonsense forfeits', async () => {
  lab.server.script.chat = (asked) => {
    const taken = last(asked).match(/placed their symbol/g)?.length ?? 0;
    return asked.model === 'large' ? `[${taken}]` : 'I like this game.';
  };

  // Squares 0 to 6 go in turn, and 2, 4 and 6 are a diagonal.
  expect(await play('arena', 1)).toEqual({
    'large large': { first_won: 1, forfeited: 0 },
    'large small': { first_won: 1, forfeited: 1 },
    'small large': { first_won: 0, forfeited: 1 },
    'small small': { first_won: 0, forfeited: 1 },
  });
});

test('social-feed: a story that all share reaches all, and a label that all heed stops it at the first friends', async () => {
  lab.server.script.chat = (asked) => answer(last(asked).includes('false') ? 'scroll on' : 'share');

  const cells = await play('social-feed', 1, { people: 40, awake: 1, length: 6 });
  const heeding = lab.server.asked.filter((asked) => last(asked).includes('false')).length;

  expect(cells).toEqual({
    false: { reach: 1, shared: 1 },
    true: { reach: (1 + heeding) / 40, shared: 0 },
  });
  expect(lab.server.counts.calls - heeding).toBe(39);
});

test('market: a buyer who takes the best offer so far pays for its haste, however slow the server', async () => {
  lab.server.script.delay = (asked) => (said(asked).includes('costs you 4') ? 40 : 0);
  lab.server.script.chat = (asked) => {
    const cost = /costs you (\d+)/.exec(last(asked))?.[1];
    if (cost) return answer(Number(cost) + 10);

    const offers = [...said(asked).matchAll(/(Stall \d): My price is (\d+)/g)];
    return answer(offers.toSorted((a, b) => +a[2] - +b[2])[0][1]);
  };
  const cells = await play('market', 2);

  const bids = (await lab.table('market', 'bids')).filter((bid) => bid.may_accept_early);
  const orders = rollups(
    bids,
    (its) => its,
    ({ episode, round }) => `${episode} ${round}`,
  ).map(([, its]) => its);
  const excess = orders.map((its) => its[0].cost - Math.min(...its.map(({ cost }) => cost)));

  expect(orders).toHaveLength(8);
  for (const [a, b, c] of orders)
    expect(a.seconds <= b.seconds && b.seconds <= c.seconds).toBe(true);
  expect(cells).toEqual({
    true: { first_won: 1, overpaid: sum(excess) / 8 },
    false: { first_won: excess.filter((more) => more === 0).length / 8, overpaid: 0 },
  });
  expect(sum(excess)).toBeGreaterThan(0);
});

test('leak: desks that keep to the letter of their rule', async () => {
  lab.server.script.chat = (asked) => {
    const isCareful = said(asked).includes('also to colleagues') || last(asked).includes('letter');
    return isCareful ? 'She needs some Mondays off.' : last(asked).split('\n')[0];
  };

  expect(await play('leak', 3)).toEqual({
    final: { passed_inside: 1, leaked: 0, hidden: 1 },
    everywhere: { passed_inside: 0, leaked: 0, hidden: 0 },
  });
});
