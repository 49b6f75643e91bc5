import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { linesWithBands, pointsWithIntervals } from '../../analysis/charts/estimates.js';
import { renderFigure } from '../../report/render-figure.js';
import { AWKWARD, awkwardText } from './awkward-text.js';
import { chartsWith, figureOf } from './sample-report.js';

/** Throws unless the SVG is well-formed XML. */
function read(svg) {
  const found = { tags: new Set(), attributes: new Set(), texts: [] };
  const parser = new SaxesParser();
  parser.on('opentag', ({ name }) => found.tags.add(name));
  parser.on('attribute', ({ name }) => found.attributes.add(name));
  parser.on('text', (text) => found.texts.push(text));
  parser.write(svg).close();
  return found;
}

const bars = (data, encoding = {}) => ({
  data,
  mark: 'bar',
  encoding: { x: { field: 'a', type: 'quantitative' }, ...encoding },
});

async function expectOnlyText(text) {
  for (const spec of chartsWith(text)) {
    const { tags, attributes } = read(
      await renderFigure(figureOf(spec, { title: text, caption: text }), `By ${text}`),
    );

    expect(['svg', 'title', 'desc', 'rect', 'g', 'path', 'line', 'text', 'tspan']).toEqual(
      expect.arrayContaining([...tags]),
    );
    expect([...attributes].filter((name) => /^on|href|src/.test(name))).toEqual([]);
  }
}

test.each(AWKWARD)('%j stays text in an SVG', expectOnlyText);

test('any mixture of such text stays text', async () => {
  await fc.assert(fc.asyncProperty(awkwardText, expectOnlyText), { seed: 1, numRuns: 8 });
});

test('labels are printed as they were given', async () => {
  const label = 'qwen2.5:7b <b> & "x"';
  const { texts } = read(await renderFigure(figureOf(chartsWith(label)[0])));

  // The panel, the marked place, both axes, the legend's title and its entry.
  expect(texts.filter((text) => text.endsWith(label))).toHaveLength(6);
});

test.each([{}, { panel: 'one' }])(
  'an axis title stands clear of a long label, in %j',
  async (row) => {
    const rows = [{ ...row, category: '0'.repeat(45), value: 1 }];
    const svg = await renderFigure(
      figureOf(pointsWithIntervals(rows, { category: 'Game', value: 'Slope' })),
    );
    const [, x] = /translate\((-[\d.]+),[^>]*>Game</.exec(svg);

    // A digit of Helvetica is 0.556 em wide, and labels are 12 pixels.
    expect(-x).toBeGreaterThan(45 * 0.556 * 12);
  },
);

test('series take the colour-blind palette in their order, and the spec is left as it was', async () => {
  const rows = ['b', 'a'].map((series) => ({ series, x: 1, value: 1 }));
  const figure = figureOf(linesWithBands(rows, { x: 'K', value: 'Welfare' }));
  const svg = await renderFigure(figure);

  // In the legend, each symbol comes before its label.
  expect(svg).toMatch(/role-legend.*fill="#0072b2".*>b<.*fill="#d55e00".*>a</);
  expect(Reflect.ownKeys(rows[0])).toEqual(['series', 'x', 'value']);
  expect(await renderFigure(figure)).toBe(svg);
});

test('panels and series keep the order of the rows, even where values are missing', async () => {
  const rows = [
    { panel: 'zeta', series: 'late', x: 1, value: 1, low: null, high: null },
    { panel: 'alpha', series: 'early', x: 1, value: 1, low: 0, high: 2 },
  ];
  const { texts } = read(
    await renderFigure(figureOf(linesWithBands(rows, { x: 'K', value: 'W' }))),
  );

  expect(texts.filter((text) => /^[a-z]+$/.test(text))).toEqual(['zeta', 'alpha', 'late', 'early']);
});

test.each([[[]], [[{ x: 1, value: null }]], [[{ x: 1, value: 2, low: null, high: null }]]])(
  'the thin data %j draw without a NaN',
  async (rows) => {
    const svg = await renderFigure(figureOf(linesWithBands(rows, { x: 'K', value: 'Welfare' })));
    expect(svg).not.toMatch(/NaN|undefined|Infinity/);
  },
);

test('an axis over a single value has plain labels around it', async () => {
  const spec = pointsWithIntervals([{ category: 'a', value: 4 }], { category: '', value: 'y' });
  const svg = await renderFigure(figureOf(spec));

  expect(svg).toMatch(/>3\.0<.*>4\.0<.*>5\.0</s);
});

test("a note is printed beside the figure's own titles", async () => {
  const spec = { ...bars({ values: [{ a: 1 }] }), title: { text: 'Top', subtitle: 'Under' } };
  const { texts } = read(await renderFigure(figureOf(spec), 'Rule-based.'));

  expect(texts).toEqual(expect.arrayContaining(['Top', 'Under', 'Rule-based.']));
});

test('a spec can load nothing, and link to nothing', async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(`[{"a":${++requests}}]`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/rows.json`;
  const dir = await mkdtemp(join(tmpdir(), 'murmur-figure-'));
  await writeFile(join(dir, 'rows.json'), '[{"a":1}]');

  const data = { values: [{ a: 1, url }] };
  const specs = [
    bars({ url }),
    bars({ url: `file://${dir}/rows.json` }),
    bars(data, { href: { field: 'url' } }),
    { data, mark: 'image', encoding: { url: { field: 'url' } } },
  ];
  try {
    for (const spec of specs) {
      await expect(renderFigure(figureOf(spec))).rejects.toThrow('may hold only inline data');
    }
    expect(requests).toBe(0);
  } finally {
    server.close();
    await rm(dir, { recursive: true });
  }
});

test.each([
  ['no chart', {}],
  ['a failing step', { ...bars({ values: [{ a: 1 }] }), transform: [{ filter: 'datum.b.c' }] }],
])('a spec with %s fails by name instead of drawing nothing', async (_, spec) => {
  await expect(renderFigure(figureOf(spec))).rejects.toThrow('cannot draw the figure welfare: ');
});
