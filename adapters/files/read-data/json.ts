import * as jsonc from 'jsonc-parser';
import { InputError } from '../../../core/input/errors.js';
import type { DataFile } from '../../../core/items/data-file.js';
import { jsonExcess } from '../../../core/values/json-size.js';
import { excerpt } from '../../../core/values/text.js';
import { refusePasted } from '../pasted-text.js';
import { entriesOf, fileOf, readBothWays, type Literal } from './document.js';
import { checkRecords } from './limits.js';

const MAX_DEPTH = 32;
const BLANK_OR_COMMENT = /^\s*(\/\/.*)?$/;

/** JSON or JSON Lines, whatever the extension says. Comments and trailing commas are allowed. */
export function readJson(text: string, path: string): DataFile {
  const excess = jsonExcess(text);
  if (excess) throw new InputError({ file: path, message: `has ${excess}; use a sample` });

  try {
    return readBothWays((literal) => recordsIn(text, path, literal));
  } catch (error) {
    refusePasted(text, path);
    throw error;
  }
}

function recordsIn(text: string, path: string, literal: Literal): DataFile {
  if (text.trim() === '') return fileOf([], path);

  if (!isLines(text, path)) {
    const { value, lines } = parse(text, path, 1, literal);
    return fileOf(
      entriesOf(value, (at) => lines.get(at.join('/')) ?? 1, path),
      path,
    );
  }

  const lines = text
    .split('\n')
    .flatMap((source, at) => (BLANK_OR_COMMENT.test(source) ? [] : [{ source, line: at + 1 }]));
  checkRecords(lines.length, path);

  return fileOf(
    lines.map(({ source, line }) => ({ line, value: parse(source, path, line, literal).value })),
    path,
  );
}

function isLines(text: string, path: string): boolean {
  if (/\.(jsonl|ndjson)$/i.test(path)) return !/^\s*\[\s*\{/.test(text);
  return /^\s*\{.*\}\s*\n\s*\{/.test(text);
}

/** Unlike `JSON.parse`, this knows lines, sees a repeated key and keeps numbers as written. */
function parse(
  text: string,
  file: string,
  firstLine: number,
  literal: Literal,
): { value: unknown; lines: Map<string, number> } {
  const open: { key: string | number; line: number; entries: Map<string | number, unknown> }[] = [];
  const lines = new Map<string, number>();
  let value: unknown;

  function refuse(line: number, message: string): never {
    throw new InputError({ file, line: firstLine + line, message });
  }

  function add(entry: unknown, line: number): void {
    const parent = open.at(-1);
    if (open.length <= 2) {
      const inList = typeof parent?.key === 'number';
      if (inList || !parent) lines.set(open.map(({ key }) => key).join('/'), firstLine + line);
    }
    if (!parent) {
      value = entry;
      return;
    }

    parent.entries.set(parent.key, entry);
    if (typeof parent.key === 'number') checkRecords(++parent.key, file);
  }

  function begin(key: string | number, line: number): void {
    if (open.length === MAX_DEPTH) refuse(line, `nested more than ${MAX_DEPTH} levels deep`);
    open.push({ key, line, entries: new Map() });
  }

  function end(): void {
    const closed = open.pop();
    if (!closed) return;

    const { key, line, entries } = closed;
    add(typeof key === 'number' ? [...entries.values()] : Object.fromEntries(entries), line);
  }

  const visitor: jsonc.JSONVisitor = {
    onObjectBegin: (_offset, _length, line) => begin('', line),
    onArrayBegin: (_offset, _length, line) => begin(0, line),
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(key, _offset, _length, line) {
      const parent = open.at(-1);
      if (parent?.entries.has(key)) refuse(line, `"${excerpt(key, 60)}" is given twice; keep one`);
      if (parent) parent.key = key;
    },
    onLiteralValue: (given: unknown, offset, length, line) =>
      add(literal(given, text.slice(offset, offset + length)), line),
    onError(code, offset, _length, line) {
      const fault = jsonc.printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
      const near = excerpt(text.slice(offset, offset + 80), 30) || 'the end';
      refuse(line, `not valid JSON (${fault.toLowerCase()}) at: ${near}`);
    },
  };

  jsonc.visit(text, visitor, { allowTrailingComma: true });
  return { value, lines };
}
