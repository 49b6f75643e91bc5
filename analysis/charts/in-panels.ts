import { extent, rollup } from 'd3-array';
import { inOrder, LETTER, numbered, type Spec } from './channels.js';
import type { Estimate } from './estimate.js';

const NO_DATA = {
  data: { values: [{}] },
  width: 440,
  height: 40,
  mark: { type: 'text', text: 'The data give nothing to draw here.' },
};

/** One chart, repeated for each `panel` of the rows, up to three abreast and in the rows' order. */
export function inPanels(
  rows: readonly { panel?: string; value?: unknown }[],
  chart: Spec,
  independent: ('x' | 'y')[] = [],
): Spec {
  if (rows.every(({ value }) => value === null)) return NO_DATA;

  const panels = [...new Set(rows.flatMap(({ panel }) => panel ?? []))];
  if (panels.length === 0) return { data: { values: rows }, width: 440, ...chart };

  const columns = panels.length === 4 ? 2 : Math.min(3, panels.length);
  const width = columns === 3 ? 230 : 330;
  const headings = new Map(
    panels.map((panel) => [panel, wrapped(panel, Math.floor(width / LETTER))]),
  );
  const header = { labelExpr: String.raw`split(datum.value, '\n')`, labelLineHeight: 15 };

  return {
    data: {
      values: numbered(rows, 'panel').map((row) => ({
        ...row,
        heading: headings.get(row.panel ?? ''),
      })),
    },
    facet: { field: 'heading', type: 'nominal', title: null, sort: inOrder('panel'), header },
    columns,
    align: 'all',
    spec: { width, ...chart },
    resolve: {
      scale: Object.fromEntries(independent.map((axis) => [axis, 'independent'])),
      // A shared axis would stand under the empty places of a last row that is not full.
      axis: { x: 'independent' },
    },
  };
}

/** Broken between words into lines of at most `letters`, where the words allow it. */
function wrapped(text: string, letters: number): string {
  const line = new RegExp(String.raw`(?=.{${letters + 1}})(.{1,${letters}}|\S+) `, 'gy');
  return text.replace(line, '$1\n');
}

/** An unseen rule that stretches each panel's value axis over all the rows that share its `scale`. */
export function sharedScales(rows: readonly Estimate[], axis: 'x' | 'y'): Spec[] {
  if (rows.every(({ scale }) => scale === undefined)) return [];

  return [
    {
      transform: [{ aggregate: [{ op: 'count', as: 'rows' }], groupby: ['least', 'most'] }],
      mark: { type: 'rule', opacity: 0, aria: false },
      encoding: {
        [axis]: { field: 'least', type: 'quantitative' },
        [`${axis}2`]: { field: 'most' },
      },
    },
  ];
}

/** Gives each row that names a `scale` the ends of that scale, for `sharedScales`. */
export function withEnds<Row extends Estimate>(rows: readonly Row[]): Row[] {
  const endsOf = (own: Row[]): unknown[] =>
    extent(
      own.flatMap(({ value, low, high }) => [value, low, high]),
      (it) => it,
    );
  const ends = rollup(rows, endsOf, ({ scale }) => scale);

  return rows.map((row) => {
    const [least = null, most = null] = ends.get(row.scale) ?? [];
    return row.scale === undefined ? row : { ...row, least, most };
  });
}
