import { protocolStudy } from '../../../studies/protocol/study.js';
import { play } from './play.js';

test('a replay says who was asked what, what they said, who heard it, and the records', async () => {
  const { facts, episode } = await play(
    `
    seating: fixed
    roles: { judge: { system: Be fair. }, bot: { count: 2, script: { why: "'Habit.'", bid: 3 } } }
    each_round:
      - ask: all
        name: offer
        prompt: Bid.
        reply: { why: { type: text }, bid: { type: integer, to: bot } }
      - record: { top: max(all.bid) }
    measures: { sold: true }`,
    () => ({ why: 'Cheap.', bid: 7 }),
  );
  const [start, round, end] = protocolStudy.show(facts, episode);

  expect(start.blocks.map(({ text }) => text)).toEqual([
    'Agent 0: judge, script/model\nAgents 1, 2: bot, rule-based',
    'Agent 0: Be fair.',
  ]);
  expect(round.blocks[0]).toMatchObject({
    speaker: 'Agent 0 (judge)',
    asked: expect.stringMatching(/^Bid\./),
    text: 'why: Cheap.\nbid: 7',
    tags: ['bid: 7', 'offer', 'why heard by nobody', 'bid heard by all'].map((text) => ({ text })),
  });
  expect(round.blocks[1].tags.slice(-2).map(({ text }) => text)).toEqual([
    'bid heard by agent 2',
    'rule-based',
  ]);
  expect(round.blocks.at(-1)).toEqual({ kind: 'figures', values: { top: 7 } });
  expect(end.blocks).toEqual([{ kind: 'note', label: 'Measures', text: 'sold: 1' }]);
});

test('variables that are set together share a note, with their numbers rounded', async () => {
  const { facts, episode } = await play(
    `
    seating: fixed
    world: { pot: 0 }
    roles: { bot: { count: 2, vars: { books: [] } } }
    each_round:
      - for: all
        set: { books: '[me.agent, 1 / 3, 12345678]' }
      - set: { pot: 2 / 3 }
    measures: { sold: true }`,
    () => ({}),
  );

  expect(protocolStudy.show(facts, episode)[1].blocks.map(({ text }) => text)).toEqual([
    'books = [0,0.333333,12345678] for agent 0; [1,0.333333,12345678] for agent 1\npot = 0.666667',
  ]);
});
