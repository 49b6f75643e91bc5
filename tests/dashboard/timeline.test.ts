import { notationFor } from '../../services/dashboard/web/episode/notation.js';
import { agentTracks, noteTracks } from '../../services/dashboard/web/episode/tracks.js';
import { protocolStudy } from '../../studies/protocol/study.js';
import { show } from '../../studies/python/show.js';
import { play } from '../studies/protocol/play.js';

const speech = (...tags: string[]) => ({
  kind: 'speech',
  speaker: 'Ann',
  text: '',
  tags: tags.map((text) => ({ text, tone: 'neutral' })),
});
const rounds = (...all: object[][]) =>
  all.map((blocks, at) => ({ title: `Round ${at + 1}`, round: at + 1, blocks }));
const marksOf = (...all: object[][]) => [
  ...agentTracks(rounds(...all))
    .get('Ann')
    .values(),
];

test('talk and lists do not hide a move of the same round, and nothing hides a forced reply', () => {
  const marks = marksOf(
    [speech('gift: 7'), speech('say')],
    [speech('gift: 8'), speech('say: Well done.'), speech('points: {"1":2}')],
    [speech('gift: 9'), speech('gift: 10')],
    [speech('forced reply', 'gift: 0'), speech('gift: 11')],
  );
  expect(marks.map(({ sign }) => sign)).toEqual(['7', '8', '10', '0']);
});

test("a protocol's short remark hides neither an earlier move nor one in the same reply", async () => {
  const { facts, episode } = await play({
    roles: { bot: { script: { move: "'defect'", say: "'ok then'", aside: "'sorry'" } } },
    each_round: [
      {
        ask: 'all',
        prompt: 'Move.',
        reply: { move: { type: 'choice', choices: ['defect', 'help'] }, say: { type: 'text' } },
      },
      { ask: 'all', prompt: 'Talk.', reply: { aside: { type: 'text' } } },
    ],
  });
  const [track] = agentTracks(protocolStudy.show(facts, episode)).values();
  expect(track.get('Round 1').sign).toBe('defect');
});

test.each([
  [20, ['probably true', 'surely true'], []],
  [2, ['PT', 'ST'], ['probably true', 'surely true']],
  [1, ['P', 'S'], ['probably true', 'surely true']],
])('with room for %i letters, the legend explains what was shortened', (room, signs, explained) => {
  const marks = marksOf([speech('belief: probably true')], [speech('belief: surely true')]);
  const { draw, legend, names } = notationFor(marks, room);

  expect(marks.map((mark) => draw(mark).sign)).toEqual(signs);
  expect([names, legend.map(({ text }) => text)]).toEqual([['belief'], explained]);
});

test('the notes of the start and the end are no events', () => {
  const note = (label: string) => ({ kind: 'note', label, text: '' });
  const end = { title: 'End', round: 2, blocks: [note('Measures')] };

  expect([...noteTracks([...rounds([note('Seats')], [note('Correction')]), end]).keys()]).toEqual([
    'Correction',
  ]);
});

test("a Python episode's system prompts and messages are no events", () => {
  const scenes = show(
    [1, 2, 3].flatMap((round) => [
      { type: 'agent.joined', round, agent: round - 1, name: `p${round}`, system: 'Read.' },
      { type: 'message.told', round, sender: 'p1', to: [round - 1], text: 'Hello.' },
    ]),
  );

  expect(scenes[2].blocks.map(({ label }) => label)).toEqual(['System prompt of p3', 'p1 to p3']);
  expect(noteTracks(scenes).size).toBe(0);
});
