import { counted } from '../core/values/text.js';
import type { AnalysisTable, Figure } from '../core/views/analysis.js';
import type { Report } from '../core/views/report.js';
import { baselineNote, condensed } from './caveats.js';
import { htmlTable } from './html-table.js';
import { html, type Html } from './html.js';
import { methodsSection } from './methods-section.js';
import { stylesheet } from './stylesheet.js';

/** The page holds no script and loads nothing; this has the browser see to it as well. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'";

/** Any more findings than these and the answer are folded away. */
const MOST_FURTHER = 5;

export type DrawnFigure = Figure & { svg: string };

interface Result extends Pick<Figure, 'title' | 'caption' | 'warnings'> {
  id: string;
  label: string;
  content: Html;
  files: Html;
}

/** The whole report as one page that needs no other file. */
export function page(report: Report, drawn: DrawnFigure[]): string {
  const figures = drawn.map(figureResult);
  const others = figures.slice(1);
  const tables = report.tables.map(tableResult);
  const { episodes, cells, seeds, items } = report.methods;
  const note = baselineNote(report);
  const warnings = condensed(report.warnings);
  const size = [
    `${counted(episodes.analysed, 'episode')} analysed`,
    counted(cells, 'cell'),
    items > 0 && counted(items, 'item'),
    counted(seeds.length, 'seed'),
  ];

  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${report.sweep}: ${report.study.title}</title>
        ${stylesheet}
      </head>
      <body>
        <main>
          <header>
            <p class="study">${report.study.title}</p>
            <h1>${report.sweep}</h1>
            <p class="note">
              ${size.filter(Boolean).join(' · ')}${warnings.length > 0 && html` · <a class="alert" href="#warnings">${counted(warnings.length, 'warning')}</a>`}
            </p>
            ${note && html`<p class="baseline">${note}</p>`}
          </header>
          ${section('Findings', findings(report, figures[0], [...figures, ...tables]))}
          ${others.length > 0 && section('Figures', html`${others.map(result)}`)}
          ${tables.length > 0 && section('Tables', html`${tables.map(result)}`)}
          ${section('Methods', methodsSection(report))}
        </main>
        <nav aria-label="Contents">
          <a href="#findings">Findings</a>
          ${contents('Figures', others, 2)} ${contents('Tables', tables)}
          <a href="#methods">Methods</a>
        </nav>
      </body>
    </html>`.markup;
}

function section(title: string, content: Html): Html {
  return html`<section id="${title.toLowerCase()}">
    <h2>${title}</h2>
    ${content}
  </section>`;
}

function contents(title: string, results: Result[], first = 1): Html | false {
  const links = results.map(({ id, title }) => html`<li><a href="#${id}">${title}</a></li>`);
  return (
    results.length > 0 &&
    html`<a href="#${title.toLowerCase()}">${title}</a>
      <ol start="${first}">
        ${links}
      </ol>`
  );
}

/** The answer and its figure, a handful of further findings, and what a reader has to know of them. */
function findings(report: Report, figure: Result | undefined, results: Result[]): Html {
  const links = results
    .filter(({ warnings }) => warnings.length > 0)
    .map(({ id, label }, index) => html`${index > 0 && ', '}<a href="#${id}">${label}</a>`);
  const { sensitivity } = report;
  const [answer, ...further] = report.findings;
  const folded = further.slice(MOST_FURTHER);
  const listOf = (some: string[]): Html =>
    html`<ul class="findings">
      ${some.map((finding) => html`<li>${finding}</li>`)}
    </ul>`;
  const pointer = links.length > 0 ? [html`Read these with the warnings beside ${links}.`] : [];

  return html`
    ${answer === undefined ? html`<p class="empty">No episode with an outcome has finished yet.</p>` : html`<p class="answer">${answer}</p>`}
    ${figure && result(figure)}
    <div id="warnings">${warningBox(condensed(report.warnings))}</div>
    ${further.length > 0 && listOf(further.slice(0, MOST_FURTHER))}
    ${
      folded.length > 0 &&
      html`<details>
        <summary>${counted(folded.length, 'more finding')}</summary>
        ${listOf(folded)}
      </details>`
    }
    ${sensitivity.length > 0 && html`<p><strong>What it could have found.</strong> ${sensitivity.join(' ')}</p>`}
    ${warningBox(pointer)}
  `;
}

function warningBox(warnings: (string | Html)[]): Html | false {
  const lines = warnings.map((warning) => html`<p>${warning}</p>`);
  return (
    lines.length > 0 &&
    html`<aside class="warnings">
      <strong>${lines.length === 1 ? 'Warning' : counted(lines.length, 'warning')}</strong>
      ${lines}
    </aside>`
  );
}

function figureResult(figure: DrawnFigure, index: number): Result {
  return {
    ...figure,
    id: `figure-${figure.name}`,
    label: `Figure ${index + 1}`,
    content: html`<div class="drawing">${{ markup: figure.svg }}</div>`,
    files: html`<a href="figures/${figure.name}.svg">SVG</a>`,
  };
}

function tableResult(table: AnalysisTable, index: number): Result {
  return {
    ...table,
    id: `table-${table.name}`,
    label: `Table ${index + 1}`,
    content: htmlTable(table),
    files: html`<code>${table.name}</code> <a href="tables/${table.name}.csv">CSV</a>
      <a href="tables/${table.name}.tex">LaTeX</a>`,
  };
}

function result({ id, label, title, caption, warnings, content, files }: Result): Html {
  return html`<figure id="${id}">
    <figcaption>
      <span class="files">${files}</span>
      <h3><span>${label}</span> ${title}</h3>
      <p>${caption}</p>
    </figcaption>
    ${warningBox(condensed(warnings))} ${content}
  </figure>`;
}
