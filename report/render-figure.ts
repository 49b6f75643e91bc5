import { logger, parse, textMetrics, View, Warn, type Loader, type Spec } from 'vega';
import { compile, type TopLevelSpec } from 'vega-lite';
import { messageOf } from '../core/input/errors.js';
import type { Figure } from '../core/views/analysis.js';
import { html, printable } from './html.js';
import { textWidth, type Font } from './text-width.js';
import { theme } from './theme.js';

declare module 'vega' {
  /** Vega's hook for measuring text, which its typings leave out. */
  export const textMetrics: { width(item: Font & { limit?: number }, text: unknown): number };
}

textMetrics.width = (item, text) => {
  const width = textWidth(item, String(text ?? ''));
  // Vega cuts a text unless it is narrower than its limit, and lays it out by this width.
  return item.limit ? Math.min(width, item.limit) : width;
};

const VIEWS = ['mark', 'layer', 'facet', 'repeat', 'concat', 'hconcat', 'vconcat'];

/** A figure as a themed SVG that refers to nothing outside itself, with `note` printed under it. */
export async function renderFigure(figure: Figure, note?: string): Promise<string> {
  try {
    const svg = await draw(withNote(toVega(figure.spec), note));
    const title = html`<title>${figure.title}</title><desc>${figure.caption}</desc>`;
    return printable(svg).replace('>', () => ` role="img">${title.markup}`);
  } catch (cause) {
    throw new Error(`cannot draw the figure ${figure.name}: ${messageOf(cause)}`, { cause });
  }
}

/** Vega-Lite checks the rest as it compiles. */
function isChart(spec: object): spec is TopLevelSpec {
  return VIEWS.some((key) => key in spec);
}

function toVega(spec: Figure['spec']): Spec {
  // Vega marks the rows that it is given, so it gets a copy.
  const copy: object = JSON.parse(JSON.stringify(spec));
  if (!isChart(copy)) throw new Error(`a Vega-Lite spec needs one of ${VIEWS.join(', ')}`);

  return compile(copy, { config: theme, logger: logger() }).spec;
}

function withNote(spec: Spec, note: string | undefined): Spec {
  if (note === undefined) return spec;

  const title = typeof spec.title === 'string' ? { text: spec.title } : spec.title;
  if (title)
    return { ...spec, title: { ...title, subtitle: [textsOf(title.subtitle), note].flat() } };

  const footnote = {
    orient: 'bottom',
    anchor: 'start',
    fontSize: 11,
    fontWeight: 'normal',
    offset: 14,
  } as const;
  return { ...spec, title: { text: note, ...footnote } };
}

function textsOf(lines: unknown): string[] {
  return [lines].flat().filter((line) => typeof line === 'string');
}

async function draw(spec: Spec): Promise<string> {
  // Vega logs a failure and goes on to draw an empty chart, so failures are gathered here.
  const failures: unknown[] = [];
  const log = logger(Warn, undefined, (_, level, details) => {
    if (level === 'ERROR') failures.push(details[0]);
  });
  // Nor can it cope with a loader that rejects.
  const refuse = async (address: string): Promise<string> => {
    failures.push(`it refers to ${address}, but may hold only inline data`);
    return '';
  };
  const sanitize = async (address: string): Promise<{ href: string }> => ({
    href: await refuse(address),
  });
  const loader: Loader = { load: refuse, http: refuse, file: refuse, sanitize };

  const view = new View(parse(spec), { renderer: 'none', loader, logger: log });
  try {
    const svg = await view.toSVG();
    if (failures.length > 0) throw new Error(messageOf(failures[0]));
    return svg;
  } finally {
    view.finalize();
  }
}
