import { inOrder, LETTER, numbered, type Spec } from './channels.js';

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
  const letters = Math.floor(width / LETTER);
  const headed = rows.map((row) => ({ ...row, heading: row.panel && wrapped(row.panel, letters) }));
  const header = { labelExpr: String.raw`split(datum.value, '\n')`, labelLineHeight: 15 };

  return {
    data: { values: numbered(headed, 'panel') },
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
