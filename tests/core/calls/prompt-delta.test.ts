import fc from 'fast-check';
import { deltaOf, expandPrompts, type Prompt } from '../../../core/calls/prompt-delta.js';

const pieces = fc.array(fc.constantFrom('a', 'b', '😀', '😁', 'x'.repeat(700)), { maxLength: 20 });

test('every prompt comes back whole, and no suffix starts inside a character', () => {
  fc.assert(
    fc.property(fc.array(pieces, { minLength: 1, maxLength: 8 }), (texts) => {
      const prompts: Prompt[] = texts.map((text, at) => ({ hash: `${at}`, body: text.join('') }));
      const deltas = new Map(
        prompts.map(({ hash, body }, at) => [hash, deltaOf(body, prompts[at - 1])]),
      );
      const bodyOf = expandPrompts(deltas);

      for (const { hash, body } of prompts.toReversed()) expect(bodyOf(hash)).toBe(body);
      for (const { suffix } of deltas.values()) expect(suffix.isWellFormed()).toBe(true);
    }),
    { seed: 1 },
  );
});

test('a prompt that grows costs only what it adds', () => {
  const body = 'history '.repeat(1234);
  expect(deltaOf(`${body}more"}`, { hash: 'h', body: `${body}"}` })).toEqual({
    base: 'h',
    kept: body.length,
    suffix: 'more"}',
  });
});

test('a missing or circular base is an error, never a shorter prompt', () => {
  const delta = (base: string) => ({ base, kept: 1, suffix: 'x' });
  expect(() => expandPrompts(new Map([['a', delta('b')]]))('a')).toThrow('lacks the prompt b');
  expect(() => expandPrompts(new Map([['a', delta('a')]]))('a')).toThrow('lacks the prompt');
});
