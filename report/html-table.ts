import { range } from 'd3-array';
import { counted } from '../core/values/text.js';
import type { AnalysisTable } from '../core/views/analysis.js';
import { formatColumns, MISSING, MISSING_MEANS, type FormattedColumn } from './format-columns.js';
import { html, type Html } from './html.js';

const MOST_ROWS = 500;
/** Text longer than this wraps. */
const LONG_TEXT = 48;

/** A table that scrolls under its header and beside its first column. */
export function htmlTable({
  title,
  columns,
  rows,
  headers,
}: Pick<AnalysisTable, 'title' | 'columns' | 'rows' | 'headers'>): Html {
  if (rows.length === 0) return html`<p class="empty">No rows: the data give nothing here.</p>`;

  const shown = rows.slice(0, MOST_ROWS);
  const formatted = formatColumns({ columns, rows: shown, headers });
  const lines = range(shown.length).map(
    (row) =>
      html`<tr>
        ${formatted.map((column) => cell(column, row))}
      </tr>`,
  );
  const mayScroll = shown.length > 15 || formatted.length > 12;
  const notes = [
    mayScroll && `${counted(shown.length, 'row')} and ${counted(formatted.length, 'column')}.`,
    rows.length > MOST_ROWS &&
      `The first ${MOST_ROWS} of ${counted(rows.length, 'row')}; the CSV has them all.`,
    formatted.some(({ cells }) => cells.includes(null)) && MISSING_MEANS,
  ].filter(Boolean);

  return html`
    <div class="scroll" tabindex="0" role="region" aria-label="${title}">
      <table>
        <thead>
          <tr>
            ${formatted.map(heading)}
          </tr>
        </thead>
        <tbody>
          ${lines}
        </tbody>
      </table>
    </div>
    ${notes.length > 0 && html`<p class="note">${notes.join(' ')}</p>`}
  `;
}

function heading({ name, header, numeric }: FormattedColumn): Html {
  return html`<th scope="col" class="${numeric ? 'number' : 'text'}" title="${name}">
    ${header}
  </th>`;
}

function cell({ numeric, cells }: FormattedColumn, row: number): Html {
  const text = cells[row] ?? null;

  if (text === null) return html`<td class="missing${numeric && ' number'}">${MISSING}</td>`;
  if (numeric) return html`<td class="number">${text.replaceAll('-', '−')}</td>`;
  return text.length > LONG_TEXT ? html`<td class="long">${text}</td>` : html`<td>${text}</td>`;
}
