import { CsvError, parse, type Options } from 'csv-parse/sync';
import { greatest, mode } from 'd3-array';
import { InputError } from '../../../core/input/errors.js';
import type { DataFile } from '../../../core/items/data-file.js';
import { FENCE, FENCE_MESSAGE } from '../pasted-text.js';
import { checkColumns, checkRecords } from './limits.js';

type Rows = { line: number; cells: string[] }[];

const SEPARATORS = [',', ';', '\t', '|'];
const SAMPLE_CHARACTERS = 200_000;

/** CSV or TSV, with whichever separator the file uses. Cells stay text; blank rows are left out. */
export function readDelimited(text: string, path: string): DataFile {
  // Excel's "sep=;" line is blanked, not removed, so that line numbers hold.
  const [hint = '', declared] = /^"?sep=(.)"?(?=.*\n)[,;\t ]*/i.exec(text) ?? [];
  const body = withoutBlankTail(text.slice(hint.length));
  const delimiter = declared ?? separatorOf(body.slice(0, SAMPLE_CHARACTERS));

  const strict = split(body, path, { delimiter, trim: true });
  if (strict.whole) return gridOf(strict.rows, path, delimiter);

  // A bare quote, as in 5" disk, is text. One that swallows a line break was left open by mistake.
  const relaxed = split(body, path, { delimiter, ltrim: true, relax_quotes: true });
  const swallowing = relaxed.rows.find(({ cells }) => cells.some((cell) => /^".*\n/.test(cell)));
  if (relaxed.whole && !swallowing) return gridOf(relaxed.rows, path, delimiter);

  throw new InputError({
    file: path,
    line: swallowing?.line ?? firstFilledLine(body, relaxed.lastLine + 1),
    message: 'a quote opens in this row and does not close; inside quotes, write a quote as ""',
  });
}

function gridOf(rows: Rows, path: string, delimiter: string): DataFile {
  const [opening, closing] = rows.filter(
    ({ cells }) => cells.length === 1 && FENCE.test(cells.join('')),
  );
  if (opening && closing)
    throw new InputError({ file: path, line: opening.line, message: FENCE_MESSAGE });

  return { kind: 'grid', path, group: null, rows, ...(delimiter === ';' && { point: 'doubtful' }) };
}

/** A spreadsheet can export a million rows of bare separators below the data. */
function withoutBlankTail(text: string): string {
  let end = text.length;
  while (end > 0 && ',;\t \n'.includes(text.charAt(end - 1))) end--;

  const lineEnd = text.indexOf('\n', end);
  return lineEnd < 0 ? text : text.slice(0, lineEnd);
}

function firstFilledLine(text: string, from: number): number {
  return text.split('\n').findIndex((line, at) => at + 1 >= from && line.trim() !== '') + 1;
}

/** The rows up to the first quoting fault, and whether there was none. */
function split(
  text: string,
  path: string,
  options: Options,
): { rows: Rows; lastLine: number; whole: boolean } {
  const rows: Rows = [];
  let lastLine = 0;
  let blanks = 0;

  try {
    parse(text, {
      ...options,
      record_delimiter: '\n',
      relax_column_count: true,
      skip_empty_lines: true,
      on_record(cells: string[], { lines }) {
        const joined = cells.join('');
        lastLine = lines;
        if (joined.trim() === '') blanks++;
        else rows.push({ line: lines - joined.split('\n').length + 1, cells });

        checkColumns(cells.length, path);
        checkRecords(Math.max(rows.length - 1, blanks), path);
        return null;
      },
    });
    return { rows, lastLine, whole: true };
  } catch (error) {
    if (error instanceof CsvError) return { rows, lastLine, whole: false };
    throw error;
  }
}

/** The separator that cuts the most rows into one same number of cells, and then into the most. */
function separatorOf(sample: string): string {
  const fits = SEPARATORS.map((delimiter) => {
    const widths = parse(sample, {
      delimiter,
      ltrim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_error: true,
      to: 200,
    }).map((cells) => cells.length);

    const width = mode(widths.filter((cells) => cells > 1)) ?? 1;
    const share = widths.filter((cells) => cells === width).length / widths.length;
    return { delimiter, width, share: width > 1 ? share : 0 };
  });

  // In a file of one column, a separator turns up in a few rows at most.
  const plausible = fits.filter(({ share }) => share > 0.25);
  return greatest(plausible, (a, b) => a.share - b.share || a.width - b.width)?.delimiter ?? ',';
}
