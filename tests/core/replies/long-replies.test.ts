import { jsonObjectIn } from '../../../core/replies/json-object-in.js';
import { readChoice, readInteger, readLetter } from '../../../core/replies/readers.js';

const SIZE = 256 * 1024;
/** Quadratic work on this much text takes minutes. */
const MOST_CPU_SECONDS = 2;

const units = [
  ...'{["\'\\ \n1(*',
  '{"a":',
  '{"a":1}',
  '{ ',
  "' ",
  '"action":',
  '1,',
  '\\boxed{',
  '<think>',
  'Answer: ',
  '. ',
  '<action>',
  '`',
  'A\n',
  ', the ',
  '\\"',
];

test.each(units)('reads 256 KB of %j quickly', (unit) => {
  const before = process.cpuUsage();
  const body = unit.repeat(SIZE / unit.length);

  for (const text of [`x${body}x`, `{"action": ${body}x`, `{"action": "${body}x"}`]) {
    expect(readInteger(text, { field: 'action', min: 2, max: 20 })).toBeUndefined();
    expect(readChoice(text, { field: 'action', choices: ['go', 'stay'] })).toBeUndefined();
    expect(readLetter(text, { field: 'action', options: ['up', 'down'] })).toBeUndefined();
    jsonObjectIn(text);
  }
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(MOST_CPU_SECONDS);
});
