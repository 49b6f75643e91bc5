import { range } from 'd3-array';
import { refuseUnstorableCells } from '../../../core/sweep/design.js';
import { planned } from '../../support/planned.js';
import { speech, talk } from '../../support/speech.js';
import { play } from './play.js';

const plan = (
  protocol: object,
  { params = {}, ...keys }: Record<string, object> = {},
  files = {},
) =>
  planned({
    's.yaml': JSON.stringify({ params: { model: 'gpu/m', ...params }, ...keys, protocol }),
    ...files,
  });

/** Rule-based agents, of whom each tells a number to all. */
function numbers(agents: number, rounds: number) {
  const roles = { player: { count: agents, script: { guess: 'me.agent' } } };
  const ask = { ask: 'all', reply: { guess: { type: 'integer', to: 'all' } } };
  return { rounds, roles, each_round: [ask] };
}

test('10 agents are shown their whole history of 2,000-character replies for 20 rounds', async () => {
  const protocol = talk(10, 20, 'history', 'none');
  expect((await plan(protocol)).warnings).toEqual([]);

  const { asked } = await play(protocol, ({ seed }) => speech(seed));
  expect(asked).toHaveLength(200);
  expect(asked.at(-1).prompt.length).toBeGreaterThan(19 * 9 * 2000);
});

test('1,000 agents each tell a number to all, and each reads what it heard', async () => {
  const protocol = numbers(1000, 1);
  const each_round = [...protocol.each_round, { for: 'all', set: { total: 'sum(heard.guess)' } }];
  const { measures } = await play({ ...protocol, each_round, measures: { first: 'all[0].total' } });

  expect(measures.first).toBe((999 * 1000) / 2);
});

describe('an edge list of 58,200 edges among 1,000 agents', () => {
  const edges = range(58_200).map(
    (at) => `${at % 1000},${((at % 1000) + 1 + Math.floor(at / 1000)) % 1000}`,
  );
  const files = { 'edges.csv': `source,target\n${edges.join('\n')}` };
  const network = { file: 'edges.csv', directed: false };
  const protocol = {
    roles: { a: { count: 1000, script: {} } },
    each_round: [{ for: 'all', set: { n: 'len(neighbours)' } }],
  };

  test('is a network', async () => {
    const { refusal, cells } = await plan({ ...protocol, network }, {}, files);
    expect(refusal).toBeUndefined();
    expect(cells[0].protocol.network).toHaveLength(2 * 58_200);
  });

  test('or any parameter as long, is refused with its cure in more cells than the memory holds', () => {
    const cells = (count: number) =>
      range(count).map((id) => ({ id: `${id}`, params: 'x'.repeat(1_100_000) }));

    expect(() => refuseUnstorableCells('params', cells(29))).not.toThrow();
    expect(() => refuseUnstorableCells('params', cells(30))).toThrow(
      "more than 1,066,666 bytes; that is a cell's share in a sweep of 30 cells",
    );
  });
});

describe('a limit that lies ahead', () => {
  test('of the messages heard is refused, though the rehearsal cannot play that far', async () => {
    // 500 × 499 messages a round pass 5 million in the 21st, and the answers count too.
    const { refusal } = await plan(numbers(500, 30));
    expect(refusal).toMatch(/by round (1[89]|2[01]) an episode holds more than 5,000,000/);
  });

  test.each([
    // 100 × 99 × 2,048 characters are 20 million more in each round from the second.
    [
      talk(100, 8, 'history', 'none'),
      /prompts .*more than 60,000,000 characters.* round 4\b.*long texts/,
    ],
    // As many are kept in each, and 160 million may be.
    [talk(100, 12), /episode would hold more than 5,000,000 .* round 9\b.*long texts/],
  ])('of long replies is warned of: %#', async (protocol, warning) => {
    expect((await plan(protocol)).warnings).toContainEqual(expect.stringMatching(warning));
  });

  test('is looked for with replies as long as max_tokens allows', async () => {
    // 20 × 19 × 8,000 characters are 3 million more in each round.
    const warnings = async (max_tokens: number) =>
      (
        await plan(talk(20, 22, 'history', 'none'), {
          params: { model: { name: 'gpu/m', max_tokens } },
        })
      ).warnings;

    expect(await warnings(2000)).toContainEqual(expect.stringMatching(/long texts/));
    expect(await warnings(20)).not.toContainEqual(expect.stringMatching(/long texts/));
  });
});
