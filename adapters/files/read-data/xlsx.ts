import { unzipSync } from 'fflate';
import ssf from 'ssf';
import { InputError } from '../../../core/input/errors.js';
import type { DataFile } from '../../../core/items/data-file.js';
import { decodeText } from '../decode-text.js';
import { checkBytes, checkCells, checkColumns, checkRecords } from './limits.js';
import { children, parseXml, type XmlElement } from './xml.js';

type Part = (name: string, take?: Parameters<typeof parseXml>[1]) => XmlElement | undefined;

/** A sheet this narrow, beside a wider one, is a cover or a page of notes. */
const NOTES_WIDTH = 2;

/**
 * A workbook's visible sheets, each cell as the spreadsheet shows it. Typing 50% stores 0.5 with a
 * format; the maintained xlsx readers on npm drop that format, which would change the option.
 */
export function readXlsx(bytes: Uint8Array, path: string): DataFile[] {
  const part = unpack(bytes, path);
  const workbook = part('workbook.xml');
  if (!workbook) throw new InputError({ file: path, message: 'not a workbook; save it as .xlsx' });

  const textOf = cellReader(part, workbook);
  const links = children(part('_rels/workbook.xml.rels'), 'Relationship');

  const sheets = children(workbook, 'sheets', 'sheet')
    .filter(({ attributes }) => (attributes.state ?? 'visible') === 'visible')
    .map(({ attributes }) => {
      const [, id] = Object.entries(attributes).find(([name]) => name.endsWith(':id')) ?? [];
      const target = links.find((link) => link.attributes.Id === id)?.attributes.Target ?? '';
      const rows = rowsOf(part, target.replace(/^\/?xl\//, ''), textOf, path);
      return { name: attributes.name ?? '', rows };
    })
    .filter(({ rows }) => rows.length > 0);

  const wide = sheets.filter(({ rows }) =>
    rows.some(({ cells }) => cells.filter(Boolean).length > NOTES_WIDTH),
  );
  const tables = wide.length > 0 ? wide : sheets;

  return tables.map(({ name, rows }) =>
    tables.length === 1
      ? { kind: 'grid', path, group: null, rows, point: 'decimal' }
      : { kind: 'grid', path: `${path}[${name}]`, group: name, rows, point: 'decimal' },
  );
}

function unpack(bytes: Uint8Array, path: string): Part {
  let size = 0;

  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/^xl\/.*\.(xml|rels)$/.test(name)) return false;
      checkBytes((size += originalSize), path);
      return true;
    },
  });

  return (name, take) => {
    const found = parts[`xl/${name}`];
    return found && parseXml(decodeText(found, path), take);
  };
}

function rowsOf(
  part: Part,
  sheet: string,
  textOf: (cell: XmlElement) => string,
  path: string,
): { line: number; cells: string[] }[] {
  const rows: ReturnType<typeof rowsOf> = [];
  let cells: string[] = [];
  let [column, line, area, written] = [0, 0, 0, 0];

  function addCell(cell: XmlElement): void {
    checkCells(++written, path);
    const letters = [...(cell.attributes.r?.replace(/\d/g, '') ?? '')];
    column = letters.reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) || column + 1;

    const text = textOf(cell);
    if (text.trim() === '') return;
    checkColumns(column, path);
    cells[column - 1] = text;
  }

  function endRow({ attributes }: XmlElement): void {
    line++;
    if (cells.length > 0)
      rows.push({ line: Number(attributes.r ?? line), cells: Array.from(cells, (c = '') => c) });

    checkRecords(rows.length - 1, path);
    // The blanks before a row's last cell are sent too, each as three bytes.
    checkBytes(3 * (area += cells.length), path);
    [cells, column] = [[], 0];
  }

  part(sheet, (element, parent) => {
    if (element.name === 'c' && parent.name === 'row') addCell(element);
    else if (element.name === 'row' && parent.name === 'sheetData') endRow(element);
    else return false;
    return true;
  });
  return rows;
}

function cellReader(part: Part, workbook: XmlElement): (cell: XmlElement) => string {
  const shared: string[] = [];
  part(
    'sharedStrings.xml',
    (element) => element.name === 'si' && shared.push(richText(element)) > 0,
  );

  const system = children(workbook, 'workbookPr')[0]?.attributes.date1904;
  const date1904 = system === '1' || system === 'true';

  const styles = part('styles.xml');
  const custom = children(styles, 'numFmts', 'numFmt').map(({ attributes }) => attributes);
  const formats = children(styles, 'cellXfs', 'xf').map(
    ({ attributes: { numFmtId = '0' } }) =>
      custom.find((format) => format.numFmtId === numFmtId)?.formatCode ?? Number(numFmtId),
  );

  return (cell) => {
    const { t: type = 'n', s: style = '0' } = cell.attributes;
    const value = children(cell, 'v')[0]?.text ?? '';

    if (type === 'inlineStr') return children(cell, 'is').map(richText).join('');
    if (value === '') return '';
    if (type === 's') return shared[Number(value)] ?? '';
    if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
    if (type !== 'n') return value;

    // General would round to the 11 characters of a narrow column; Excel keeps 15 digits.
    const format = formats[Number(style)] || 'General';
    if (format === 'General') return String(Number(Number(value).toPrecision(15)));
    return ssf.format(format, Number(value), { date1904 }).trim();
  };
}

/** Control characters are written as _x000D_. */
function richText(element: XmlElement): string {
  return [...children(element, 't'), ...children(element, 'r', 't')]
    .map(({ text }) => text)
    .join('')
    .replace(/_x([\dA-F]{4})_/gi, (_all, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    .replace(/\r\n?/g, '\n');
}
