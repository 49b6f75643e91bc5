import fc from 'fast-check';
import { readLetter } from '../../../core/replies/readers.js';
import { partThinking } from '../../../core/replies/thinking.js';

const FORMS = [
  ['<think>', '</think>'],
  ['<thinking>', '</thinking>'],
  ['<thought>', '</thought>'],
  ['<seed:think>', '</seed:think>'],
  ['[THINK]', '[/THINK]'],
  ['<|channel>thought\n', '<channel|>'],
  ['<|START_THINKING|>', '<|END_THINKING|>'],
  ['<|channel|>analysis<|message|>', '<|end|><|start|>assistant<|channel|>final<|message|>'],
];
const prose = fc.stringMatching(/^[A-Z][\w ,.{}":\n]{0,40}\.$/);

test.each(FORMS)(
  'a trace in %j is parted from the speech, whichever tag is missing',
  (open, close) => {
    fc.assert(
      fc.property(prose, prose, (thinking, text) => {
        expect(partThinking(`${open}${thinking}${close}\n${text}`)).toEqual({ text, thinking });
        expect(partThinking(`${thinking}${close}${text}`)).toEqual({ text, thinking });
        expect(partThinking(`${open}${thinking}`)).toEqual({ text: '', thinking });
        expect(partThinking(text)).toEqual({ text, thinking: '' });
      }),
      { seed: 1, numRuns: 30 },
    );
  },
);

test.each([
  '<|channel|>analysis<|message|>The answer is A. Look again.<|end|><|start|>assistant<|channel|>final<|message|>C',
  '<|channel|>analysis<|message|>The answer is A.<|end|><|start|>assistant<|channel|>final <|constrain|>json<|message|>{"answer": "C"}<|return|>',
  'analysisThe answer is A.assistantfinalC',
])('only the final channel of %j is read', (reply) => {
  expect(readLetter(reply, { field: 'answer', options: ['oak', 'elm', 'ash', 'fir'] })).toBe('C');
});
