import { fill, templateParam } from '../../../core/study/template.js';

const param = templateParam('Round {{round}}', ['round', 'peers', 'reply']);
const problemWith = (template) => param.safeParse(template).error?.issues[0].message;

test('fills in its default, and accepts sections', () => {
  expect(param.parse(undefined)).toBe('Round {{round}}');
  expect(problemWith('{{#peers}}{{reply}} {{.}}{{/peers}}{{! note }}')).toBeUndefined();
});

test.each([
  ['{{rond}}', 'unknown placeholder {{rond}}; did you mean "round"?'],
  ['{{#peers}}{{{secret}}}{{/peers}}', 'unknown placeholder {{secret}}'],
  ['{{#peers}}', 'Unclosed section'],
  ['{{>other}}', 'partial'],
  ['x'.repeat(20_001), '20000'],
])('refuses a bad template (%#)', (template, problem) => {
  expect(problemWith(template)).toContain(problem);
});

test('puts values in as they are', () => {
  const reply = '<b>"R&D"</b> {{round}} $&';
  expect(fill('{{round}}: {{reply}}', { round: 0, reply })).toBe(`0: ${reply}`);
});
