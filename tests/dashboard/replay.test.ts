import { splitAt, surrounding } from '../../core/values/search-text.js';
import { partingOf } from '../../services/dashboard/web/episode/parting.js';
import {
  openingOf,
  placeIn,
  sceneOf,
  titlesOf,
} from '../../services/dashboard/web/episode/scene-order.js';
import { show } from '../../studies/python/show.js';

/** Agent, step and text. An agent that is named by a letter is rule-based. */
type Deed = [number | string, string, string];

/** A protocol's episode: a start, these rounds, and an end. */
function played(...rounds: Deed[][]) {
  const calls = [];
  const speech =
    (round: number) =>
    ([agent, step, text]: Deed) => {
      const call = typeof agent === 'number' ? `${round} ${agent} ${step} ${text}` : null;
      if (call) calls.push({ call, agent, purpose: step });
      return { kind: 'speech', speaker: `Agent ${agent}`, step, text, tags: [], call };
    };
  const scenes = [
    { title: 'Start', round: 1, blocks: [] },
    ...rounds.map((deeds, at) => ({
      title: `Round ${at + 1}`,
      round: at + 1,
      blocks: deeds.map(speech(at + 1)),
    })),
    { title: 'End', round: rounds.length, blocks: [] },
  ];
  return { scenes, calls };
}
const parting = (...pair: ReturnType<typeof played>[]) => partingOf(pair, titlesOf(pair));

test('beside an episode of another length, the end comes last', () => {
  const [short, long] = [played([]), played([], [], [])];
  const running = { scenes: long.scenes.slice(0, -1) };

  for (const pair of [
    [short, long],
    [long, short],
    [short, running],
  ])
    expect(titlesOf(pair)).toEqual(['Start', 'Round 1', 'Round 2', 'Round 3', 'End']);
});

test('a scene that only the second episode has keeps its place in its round', () => {
  const scenes = (...titles: string[]) => ({
    scenes: titles.map((title) => ({ title, round: 2 })),
  });
  expect(titlesOf([scenes('Gate', 'Revised'), scenes('Gate', 'Planted', 'Revised')])).toEqual([
    'Gate',
    'Planted',
    'Revised',
  ]);
});

describe('a pair parts', () => {
  test('where a model acts differently, and not where a scripted peer does', () => {
    const among = (peer: string, last: string) =>
      played(
        [
          ['A', 'say', peer],
          [1, 'say', 'Lisbon'],
        ],
        [[1, 'say', last]],
      );
    expect(parting(among('Porto', 'Porto'), among('Lisbon', 'Lisbon'))).toBe('Round 2');
  });

  test.each([0, 'A'])('not in a step or a round that only one of them has: agent %s', (agent) => {
    const talking = (last: string) =>
      played(
        [
          [agent, 'talk', 'Take 5.'],
          [agent, 'take', '5'],
        ],
        [[agent, 'take', last]],
      );
    const silent = played([[agent, 'take', '5']], [[agent, 'take', '5']], [[agent, 'take', '9']]);

    expect([parting(talking('5'), silent), parting(silent, talking('5'))]).toEqual([
      undefined,
      undefined,
    ]);
    expect(parting(talking('6'), silent)).toBe('Round 2');
  });
});

test('a fork from a reply opens on the scene of that reply', () => {
  const { scenes } = played([[0, 'take', '1']], [[0, 'take', '2']]);
  scenes[0].blocks.push({ kind: 'speech', call: 'before' });
  scenes[3].blocks.push({ kind: 'speech', call: 'after' });

  expect(
    [sceneOf(scenes, 1, 'before'), sceneOf(scenes, 2, 'after'), sceneOf(scenes, 1)].map(
      ({ title }) => title,
    ),
  ).toEqual(['Start', 'End', 'Round 1']);
});

test.each([
  [{}, 0],
  [{ scene: '3' }, 2],
  [{ scene: '99' }, 3],
  [{ scene: 'End' }, 3],
  [{ search: 'PORTO' }, 2],
  [{ search: 'Porto', scene: '1' }, 0],
])('%j opens scene %i', (query, at) => {
  const episode = played([[0, 'say', 'Lisbon']], [[0, 'say', 'Porto']]);
  expect(placeIn(titlesOf([episode]), episode.scenes, query)).toBe(at);
});

test('what was searched for is cut out in any case, and never as a pattern', () => {
  expect(splitAt('İ said ÉTÉ. and été!', 'été.')).toEqual(['İ said ', 'ÉTÉ.', ' and été!']);
  expect(surrounding(`${'a'.repeat(99)} X ${'b'.repeat(99)}`, 'x')).toBe(
    `…${'a'.repeat(59)} X ${'b'.repeat(59)}…`,
  );
});

test.each([0, 1])(
  'a Python episode opens without the prompt of an ask that made %d tool calls',
  (calls) => {
    const ask = { round: 1, agent: 0, name: 'Bob', step: 'ask', call: null };
    const scenes = show([
      { type: 'agent.joined', ...ask, system: 'You keep the ledger.' },
      { type: 'message.told', round: 1, sender: null, to: [0], text: 'These are the rules.' },
      ...Array(calls).fill({
        type: 'tool.called',
        ...ask,
        tool: 'read',
        arguments: '{}',
        error: null,
      }),
      {
        type: 'agent.acted',
        ...ask,
        prompt: 'It is day 1.',
        valid: true,
        kept: true,
        fields: [],
      },
    ]);

    expect(openingOf(scenes).map(({ text }) => text)).toEqual([
      'You keep the ledger.',
      'These are the rules.',
    ]);
  },
);
