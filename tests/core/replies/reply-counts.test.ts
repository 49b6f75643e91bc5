import { replyWarnings } from '../../../core/replies/reply-counts.js';

const count = (purpose, replies, cut) => ({
  model: 'gpu/small',
  ...{ purpose, replies, cut, unreadable: 0, refused: 0, split: 0 },
});

test('one cut reply late in a tool loop does not condemn the results', () => {
  expect(replyWarnings([count('ask', 40, 0), count('ask/2', 40, 0), count('ask/3', 1, 1)])).toEqual(
    [],
  );
});

test('answers that are all cut do, though every tool call before them was read', () => {
  expect(replyWarnings([count('ask', 100, 0), count('ask/2', 38, 38)])).toEqual([
    expect.stringContaining('of 38 replies from gpu/small for "ask/2"'),
  ]);
});
