import { range } from 'd3-array';
import fc from 'fast-check';
import { latexTable } from '../../report/latex-table.js';
import { latexText } from '../../report/latex-text.js';
import { awkwardText } from './awkward-text.js';
import { tableOf } from './sample-report.js';

test('numbers are set as mathematics, and the caption carries what qualifies them', () => {
  const rows = [
    { game: 'el_farol', welfare: -12345.678, p: 2.5e-7 },
    { game: '[a] & b', welfare: 1, p: null },
  ];
  const table = tableOf({ game: 'text', welfare: 'number', p: 'number' }, rows, {
    warnings: ['9% invalid.'],
  });
  const latex = latexTable(table, ['Rule-based.']);

  expect(latex).toContain(String.raw`el\_farol & $-12{,}345.678$ & $<0.001$ \\`);
  expect(latex).toContain(String.raw`{[}a{]} \& b & $1.000$ & n/a \\`);
  expect(latex).toContain(String.raw`{Trend. By game. Rule-based. Warning: 9\% invalid. n/a: `);
});

test('a caption counts the warnings that it has no room for', () => {
  const warnings = range(7).map((at) => `Problem ${at}.`);
  expect(latexTable(tableOf({ n: 'integer' }, [], { warnings }))).toContain(
    'Warning: Problem 3. The report gives 3 more warnings.}',
  );
});

test('a long table breaks across pages and loses no row', () => {
  const rows = range(100).map((n) => ({ n }));
  const latex = latexTable(tableOf({ n: 'integer' }, rows));

  expect(latex).toContain(String.raw`\begin{longtable}`);
  expect(latex.match(/^\$\d+\$ \\\\$/gm)).toHaveLength(100);
});

test('a wide table comes in parts, each of which names its rows', () => {
  const names = range(20).map((at) => `measure${at}x`);
  const columns = { game: 'text', ...Object.fromEntries(names.map((name) => [name, 'number'])) };
  const latex = latexTable(
    tableOf(
      columns,
      ['pgg', 'bandit'].map((game) => ({
        game,
        ...Object.fromEntries(names.map((name) => [name, 1])),
      })),
    ),
  );
  const parts = latex.split(String.raw`\begin{table}`).slice(1);

  expect(parts.length).toBeGreaterThan(1);
  for (const part of parts) expect(part).toMatch(/^pgg & .*\nbandit & /m);
  expect(latex.toLowerCase().match(/measure\d+x/g)).toEqual(names);
});

test('Greek letters and signs work in pdfLaTeX', () => {
  expect(latexText('ρ ≥ −1 --x')).toBe(String.raw`$\rho$ $\geq$ $-$1 -{}-x`);
});

test('no text leaves TeX anything to obey', () => {
  const printed = /\\[#$%&_{}]|\\text[a-z]+\{\}|\{[[\]*]?\}|\$\\rho\$/g;
  const property = fc.property(awkwardText, (text) => {
    expect(latexText(text).replace(printed, '')).not.toMatch(/[\\{}$%&#_^~[\]\p{Cc}]/u);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('text is escaped in every place of a table', () => {
  const text = String.raw`\input{x}`;
  const table = tableOf({ [text]: 'text', n: 'number' }, [{ [text]: text, n: text }], {
    title: text,
    caption: text,
    warnings: [text],
  });
  expect(latexTable(table, [text])).not.toContain(String.raw`\input`);
});

test('a table with many labels and columns keeps its main ones in one table, under its labels', () => {
  const further = range(9).map((at) => `further_${at}`);
  const numbers = ['difference', 'low', 'high', 'p_blocked', 'accuracy_before', ...further];
  const rows = ['cybersecurity', 'networking'].flatMap((domain) =>
    ['ollama/phi3:14b-medium-4k-instruct', 'ollama/gemma2:9b-instruct-q4'].map(
      (model, at, both) => ({
        domain,
        stage: 'revised',
        model,
        peer: both[1 - at],
        ...Object.fromEntries(numbers.map((name) => [name, -0.125])),
      }),
    ),
  );
  const columns = {
    domain: 'text',
    stage: 'text',
    model: 'text',
    peer: 'text',
    ...Object.fromEntries(numbers.map((name) => [name, 'number'])),
  };
  const latex = latexTable(tableOf(columns, rows, { main: numbers.slice(0, 5) }));

  expect(latex.split(String.raw`\begin{table}`)).toHaveLength(2);
  expect(latex).toContain('Stage: revised. The CSV file has further columns.');
  expect(latex).toContain(String.raw`Permutation\\$p$`);
  expect(latex).toContain('$[-0.125, -0.125]$');
  expect(latex).toMatch(/networking[^]*phi3[^]*gemma2/);
});

test('a long table keeps its main rows, and says so', () => {
  const rows = range(30).map((at) => ({ game: `game ${at}` }));
  const latex = latexTable(tableOf({ game: 'text' }, rows, { mainRows: [1, 20] }));

  expect(latex.match(/game \d+/g)).toEqual(['game 1', 'game 20']);
  expect(latex).toContain('These are 2 of the CSV file');
});

test('a wide table that has nothing but its labels keeps them as columns', () => {
  const names = range(20).map((at) => `difference_${at}`);
  const columns = { model: 'text', ...Object.fromEntries(names.map((name) => [name, 'number'])) };
  const row = { model: 'small', ...Object.fromEntries(names.map((name) => [name, null])) };

  expect(latexTable(tableOf(columns, [row]))).toContain(String.raw`small \\`);
});
