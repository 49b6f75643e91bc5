import { typedValue } from '../../../core/sweep/typed-value.js';
import { readSweepFile } from '../../../services/client/sweep-file.js';
import { sentFiles } from '../../../services/dashboard/sent-files.js';
import { asking, planned } from '../../support/planned.js';

const FILES = {
  's.yaml': asking(
    `{{ tactic }} {{ length }} {{ 'talk' if talk else 'hush' }} {{ people | length }}`,
    `params: { length: 10, talk: true, people: { file: p.csv }, span: 2 }
grid: { tactic: { kind: Be kind., hostile: Be rude., long: { file: long.txt } } }`,
  ).replace('model: gpu/m', 'model: gpu/m, memory: span'),
  'p.csv': 'name\nAda',
  'long.txt': 'Go on and on.',
};

function setting(pair: string, edition?: number) {
  const [key, text] = pair.split('=');
  return planned(FILES, { set: { [key]: typedValue(text) }, edition });
}

test.each([
  ['tactic=hostile', 'Be rude. 10 talk 1'],
  ['tactic=long', 'Go on and on. 10 talk 1'],
  ['tactic=Be brief #1.', 'Be brief #1. 10 talk 1'],
  ['talk=no', 'Be kind. 10 hush 1'],
  ['talk=OFF', 'Be kind. 10 hush 1'],
  ['talk=0', 'Be kind. 10 hush 1'],
  ['people={ file: p.csv }', 'Be kind. 10 talk 1'],
  ['length=3', 'Be kind. 3 talk 1'],
  ['span=chat', 'Be kind. 10 talk 1'],
])('--set %s gives the prompt %j', async (pair, prompt) => {
  expect((await setting(pair)).prompts[0]).toBe(prompt);
});

test.each([
  ['tactic=hostil', /^command line: tactic: .*did you mean "hostile"/],
  ['length=abc', /^command line: length: "abc" is not of the kind.*a number/],
  ['length=010', /a number/],
  ['talk=flase', /true or false/],
  ['people=others.csv', /give a list/],
  ['tactic=[a, b]', /give a text/],
])('--set %s is refused', async (pair, message) => {
  expect((await setting(pair)).refusal).toMatch(message);
});

test('a stored sweep keeps what --set meant when it was made', async () => {
  expect((await setting('tactic=hostile', 1)).prompts).toEqual(['hostile 10 talk 1']);
  expect((await setting('length=abc', 1)).prompts[0]).toBe('Be kind. abc talk 1');
});

test('a name stands for its value in a built-in study too, with all of its settings', async () => {
  const sweep = `study: network-games
params: { agents: 2, rounds: 1, model: { name: gpu/m, temperature: 0 } }
grid: { model: { small: gpu/s, large: gpu/l } }`;
  const { cells } = await planned({ 's.yaml': sweep }, { set: { model: 'large' } });
  expect(cells.map(({ model }) => [model.name, model.temperature])).toEqual([['gpu/l', 0.7]]);
});

test.each([
  ['02134', '02134'],
  ['[007, 7]', ['007', 7]],
  ['12345678901234567890', '12345678901234567890'],
  ['1 #2', '1 #2'],
  ['Say: hello', 'Say: hello'],
  ['*bold*', '*bold*'],
  ['0.50', 0.5],
  ['FALSE', false],
])('%j is typed for %j', (text, value) => {
  expect(typedValue(text)).toEqual(value);
});

describe('a sweep file', () => {
  const withParam = (text: string) =>
    planned({ 's.yaml': asking('{{ x }}', `params:\n  x: ${text}`) });

  test.each([
    [
      'You are Player #2. Choose.',
      /^s.yaml:2: YAML takes "#2. Choose." for a comment; put the whole text in quotes/,
    ],
    ['Post it under #news', /"#news" for a comment/],
    ['#ff0000', /"#ff0000" for a comment/],
    ['02134', /^s.yaml:2: YAML reads 02134 as the number 2134; put it in quotes/],
    ['[0x1F]', /as the number 31/],
    ['12345678901234567891', /put it in quotes/],
  ])('with the value %s is refused', async (text, message) => {
    expect((await withParam(text)).refusal).toMatch(message);
  });

  test.each([
    ['Choose. # a comment', 'Choose.'],
    ['100 #meetings', '100'],
    ['small #cheap', 'small'],
    ['"Player #2"', 'Player #2'],
    ['C# code', 'C# code'],
    ["'02134'", '02134'],
  ])('with the value %s has %j', async (text, prompt) => {
    expect((await withParam(text)).prompts).toEqual([prompt]);
  });

  test("is refused for a cut prompt in its protocol's own file", async () => {
    const [, body] = asking('X', '').replace('"X"', 'Pick a # of apples').split('protocol:\n');
    const { refusal } = await planned({ 's.yaml': 'protocol: p.yaml', 'p.yaml': body });
    expect(refusal).toMatch(/^p.yaml:5: YAML takes "# of apples"/);
  });

  test('for Python cannot have a bare no, which its code would take as true', async () => {
    const slipsOf = async (values: string) => {
      const text = Buffer.from(`python: e.py\ngrid: { chat: ${values} }`);
      const file = await readSweepFile('s.yaml', {}, sentFiles(new Map([['s.yaml', text]])));
      return file.submission.slips?.map(({ line, message }) => `${line}: ${message}`);
    };

    expect((await slipsOf('[no, yes]'))[0]).toMatch(/^2: no is text.*write false/);
    expect(await slipsOf(`['no', 'yes']`)).toBeUndefined();
    expect(await slipsOf('{ no: false, yes: true }')).toBeUndefined();
  });
});
