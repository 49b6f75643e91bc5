import fc from 'fast-check';
import { decodeText } from '../../../adapters/files/decode-text.js';

const little = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', (text) => Buffer.from(text)],
  ['UTF-8 with a mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16 LE with a mark', (text) => little(`\uFEFF${text}`)],
  ['UTF-16 BE with a mark', (text) => little(`\uFEFF${text}`).swap16()],
])('%s gives the text back, with plain line ends', (_name, encode) => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (cell) => {
      expect(decodeText(encode(`question,answer\r\n${cell},A\r\n`))).toBe(
        `question,answer\n${cell},A\n`,
      );
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('Windows-1252 keeps its euro sign and curly quotes', () => {
  expect(decodeText(Uint8Array.of(0x93, 0x63, 0x61, 0x66, 0xe9, 0x94, 0x20, 0x80))).toBe(
    '“café” €',
  );
});

test('text that was garbled before it was saved is read as it stands', () => {
  expect(decodeText(Buffer.from('cafÃ© \uFFFD a\0b'))).toBe('cafÃ© \uFFFD a\0b');
  expect(decodeText(little('\uFEFFcafÃ©'))).toBe('cafÃ©');
});

test.each([
  ['UTF-8 with a stray byte', 2, [...Buffer.from('voilà\n'), 0xe9]],
  ['UTF-8 with a mark and a stray byte', 2, [...Buffer.from('\uFEFFa\n'), 0xe9]],
  ['Windows-1251', 2, [0x61, 0x0a, 0xe2, 0xee, 0xef, 0xf0, 0xee, 0xf1]],
  ['UTF-16 LE without a mark', 1, little('question,café')],
  ['UTF-16 BE without a mark', 1, little('вопрос\nответ').swap16()],
  ['UTF-16 that is cut short', 1, little('\uFEFFquestion').subarray(0, -1)],
  ['UTF-32', 1, [0xff, 0xfe, 0, 0, 0x61, 0, 0, 0, 0x0a, 0, 0, 0]],
])('%s is refused at line %i', (_name, line, bytes) => {
  expect(() => decodeText(Uint8Array.from(bytes), 'q.csv')).toThrow(
    new RegExp(`^q\\.csv:${line}: .*save the file as UTF-8`),
  );
});
