import { withoutRepeats } from '../../../core/episode/without-repeats.js';
import { speech } from '../../support/speech.js';

test('a pointer to a repeat opens with whole characters', () => {
  const text = `a${'😀'.repeat(50)}${speech(1)}`;
  const note = { kind: 'note' as const, text };
  const [{ blocks }] = withoutRepeats([{ title: 'Round 1', round: 1, blocks: [note, note] }]);

  expect(blocks).toEqual([note, { kind: 'note', text: `[as before: a${'😀'.repeat(39)}…]` }]);
});
