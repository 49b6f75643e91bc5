import { cumsum, range } from 'd3-array';
import { counted } from '../core/values/text.js';
import type { AnalysisTable } from '../core/views/analysis.js';
import type { Report } from '../core/views/report.js';
import { baselineNote, condensed } from './caveats.js';
import { MISSING, MISSING_MEANS, type FormattedColumn } from './format-columns.js';
import {
  headerLines,
  layoutOf,
  MARGIN,
  WIDEST_TEXT,
  widestCell,
  type Layout,
} from './latex-layout.js';
import { latexText } from './latex-text.js';

/** A float cannot break across pages, so more lines than this, the caption's too, go in a longtable. */
const MOST_FLOATING_LINES = 44;
/** The characters of a caption that are as tall as a line of the table. */
const CAPTION_LINE = 58;
/** With their headings and caption, more rows than this seldom fit a page. */
const MOST_ROWS = 24;
/** More would push the table off its page. */
const MOST_WARNINGS = { count: 4, characters: 700 };

/** A booktabs table to \input, as wide as a plain article's line, with its warnings and `notes` in the caption. */
export function latexTable(given: AnalysisTable, notes: string[] = []): string {
  const whole = withReasonsAsWarnings(given);
  const { rows, mainRows = [] } = whole;
  const shortened = rows.length > MOST_ROWS && mainRows.length > 0 && mainRows.length < rows.length;
  const table = shortened
    ? { ...whole, rows: rows.filter((_, at) => mainRows.includes(at)) }
    : whole;
  const layout = layoutOf(table);
  const { parts, constants, abridged } = layout;
  const caption = [
    table.title.replace(/(?<![.?!])$/, '.'),
    table.caption,
    ...(constants.length > 0 ? [`${labelsOf(constants, 0)}.`] : []),
    ...notes,
    ...warningsOf(table),
    ...(parts.flat().some(({ cells }) => cells.includes(null)) ? [MISSING_MEANS] : []),
    ...(shortened ? [`These are ${mainRows.length} of the CSV file's ${rows.length} rows.`] : []),
    ...(abridged ? ['The CSV file has further columns.'] : []),
  ].join(' ');

  const bodies = parts.map((part) => linesOf(part, layout));
  const long = bodies.some(
    ({ length }) => length + caption.length / CAPTION_LINE > MOST_FLOATING_LINES,
  );
  const size = `\\${layout.size}\\setlength{\\tabcolsep}{${MARGIN}pt}`;

  const set = parts.map((part, index) => {
    const heading =
      index === 0
        ? `\\caption[${latexText(table.title)}]{${latexText(caption)}}\\label{tab:${table.name}}`
        : `\\caption[]{${latexText([table.title, '(further columns).', ...notes].join(' '))}}`;
    const body = bodies[index]?.join('') ?? '';

    if (long) {
      return String.raw`{${size}\setlength{\LTcapwidth}{\linewidth}
\begin{longtable}{${alignment(part)}}
${heading} \\
${header(part)}
\endfirsthead
${header(part)}
\endhead
${body}\bottomrule
\end{longtable}}
`;
    }
    return String.raw`\begin{table}[htbp]
\centering
${heading}
\smallskip${size}
\begin{tabular}{${alignment(part)}}
${header(part)}
${body}\bottomrule
\end{tabular}
\end{table}
`;
  });
  return `% Needs \\usepackage{booktabs${long ? ',longtable' : ''}}\n${set.join('\n')}`;
}

/** A reason is too long for a column. */
function withReasonsAsWarnings(table: AnalysisTable): AnalysisTable {
  if (!('verdict' in table.columns)) return table;

  const { reason: _, ...columns } = table.columns;
  const reasons = table.rows.flatMap(({ verdict, reason }) =>
    reason ? `A verdict is ${verdict}, as ${reason}.` : [],
  );
  return { ...table, columns, warnings: [...new Set(reasons), ...table.warnings] };
}

/** One of a report's tables, with all that the report says of its data, since it may be shown alone. */
export function latexOf(report: Report, table: AnalysisTable): string {
  const warnings = [...report.warnings, ...table.warnings];
  return latexTable({ ...table, warnings }, [baselineNote(report) ?? []].flat());
}

function warningsOf(table: AnalysisTable): string[] {
  const warnings = condensed(table.warnings).map((warning) => `Warning: ${warning}`);
  const fitting = cumsum(warnings, ({ length }) => length).filter(
    (length) => length <= MOST_WARNINGS.characters,
  );
  const rest = warnings.splice(Math.min(MOST_WARNINGS.count, Math.max(1, fitting.length)));
  if (rest.length === 0) return warnings;
  return [...warnings, `The report gives ${counted(rest.length, 'more warning')}.`];
}

/** `Domain: networking; Model: phi3`. */
function labelsOf(columns: FormattedColumn[], row: number): string {
  return columns
    .flatMap(({ header, cells }) => (cells[row] === null ? [] : `${header}: ${cells[row]}`))
    .join('; ');
}

function alignment(columns: FormattedColumn[]): string {
  const of = (column: FormattedColumn): string => {
    if (column.numeric) return 'r';
    return widestCell(column) > WIDEST_TEXT ? `p{${WIDEST_TEXT}em}` : 'l';
  };
  return `@{}${columns.map(of).join('')}@{}`;
}

function header(columns: FormattedColumn[]): string {
  const names = columns.map((column) => {
    // A lone letter is a symbol, and is set as one.
    const lines = headerLines(column).map((line) =>
      latexText(line).replace(/(?<=^| )([b-z])(?=$| )/g, '$$$1$$'),
    );
    if (lines.length === 1) return lines.join('');
    return `\\begin{tabular}[b]{@{}${column.numeric ? 'r' : 'l'}@{}}${lines.join('\\\\')}\\end{tabular}`;
  });
  return `\\toprule\n${names.join(' & ')} \\\\\n\\midrule`;
}

function linesOf(columns: FormattedColumn[], { headings }: Layout): string[] {
  return range(columns[0]?.cells.length ?? 0).flatMap((row) => {
    const values = columns.map(({ numeric, cells }) => {
      const text = cells[row] ?? MISSING;
      return numeric && /^[[<]?(-?[\d.,]+( |\]?$)){1,2}$/.test(text)
        ? latexNumbers(text)
        : latexText(text);
    });
    const line = `${values.join(' & ')} \\\\\n`;

    const heading = labelsOf(headings, row);
    if (heading === '' || (row > 0 && heading === labelsOf(headings, row - 1))) return [line];

    // A box of no width lets a long heading wrap without stretching the columns.
    const box = `\\makebox[0pt][l]{\\parbox[t]{0.85\\linewidth}{\\raggedright\\itshape\\strut ${latexText(heading)}\\strut}}`;
    return [
      `${row > 0 ? '\\addlinespace\n' : ''}\\multicolumn{${columns.length}}{@{}l}{${box}} \\\\*\n`,
      line,
    ];
  });
}

function latexNumbers(text: string): string {
  return `$${text.replace(/,(?! )/g, '{,}')}$`;
}
