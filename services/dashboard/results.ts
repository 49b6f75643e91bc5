import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../core/input/errors.js';
import type { AnalysisTable, Figure } from '../../core/views/analysis.js';
import type { Report } from '../../core/views/report.js';
import { baselineNote, condensed } from '../../report/caveats.js';
import { renderFigure } from '../../report/render-figure.js';

const MOST_ROWS = 200;

/** `svg` is null when it cannot be drawn; a warning then says why. */
export type DrawnFigure = Omit<Figure, 'spec'> & { svg: string | null };

/** A report as the web app shows it. */
export interface Results extends Pick<Report, 'findings' | 'sensitivity' | 'warnings'> {
  episodes: Report['methods']['episodes'];
  figures: DrawnFigure[];
  /** The first rows of each, out of `total`. */
  tables: (AnalysisTable & { total: number })[];
}

async function drawn(figure: Figure, note: string | undefined): Promise<DrawnFigure> {
  const { spec, ...shown } = figure;
  try {
    return { ...shown, svg: await renderFigure(figure, note) };
  } catch (error) {
    return { ...shown, svg: null, warnings: [messageOf(error), ...shown.warnings] };
  }
}

function shortened(table: AnalysisTable): Results['tables'][number] {
  const { rows, contrasts } = table;
  return {
    ...table,
    rows: rows.slice(0, MOST_ROWS),
    contrasts: contrasts?.slice(0, MOST_ROWS),
    total: rows.length,
  };
}

/** Drawn here, so that the figures are the report's own and the page needs no `eval` for Vega. */
export async function resultsOf(report: Report): Promise<Results> {
  const figures: DrawnFigure[] = [];
  for (const figure of report.figures) {
    figures.push(await drawn(figure, baselineNote(report)));
    // Drawing never yields by itself, and the server has other requests.
    await setImmediate();
  }

  return {
    episodes: report.methods.episodes,
    findings: report.findings,
    sensitivity: report.sensitivity,
    warnings: condensed(report.warnings),
    figures,
    tables: report.tables.map(shortened),
  };
}
