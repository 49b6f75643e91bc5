import { isRecord } from '../../../core/values/is-record.js';
import { Fault } from '../language/fault.js';
import { parseExpression, parseTemplate } from '../language/parse.js';
import { textOf } from '../language/print.js';
import type { Assignments, Body, Formula, Path, View } from '../protocol.js';
import { at, Refusal } from '../refusal.js';
import { fromWritten } from '../stored-value.js';

const NAME = /^(?!__)[\p{L}_][\p{L}\p{N}_]{0,59}$/u;

/** Makes the formulas of one part of the file. */
export interface Reader {
  path: Path;
  /** Every formula that any reader of the file has made. */
  made: Formula[];
  roles: string[];
  inside(keys: Path, view?: View): Reader;
  /** A string is an expression, unless it is one of `words`. Anything else stands for itself. */
  value(key: string, written: unknown, words?: readonly string[]): Formula;
  optional(key: string, written: unknown): Formula | undefined;
  template(key: string, written: unknown): Formula | undefined;
  assignments(key: string, written: Record<string, unknown> | undefined): Assignments;
  refuse(keys: Path, message: string): never;
}

export function checkName(name: string, path: Path): void {
  if (NAME.test(name)) return;
  throw new Refusal(
    path,
    `"${name}" is no name; use up to 60 letters, digits and _, and begin with a letter`,
  );
}

/** In `{ x: max(a, b) }`, YAML ends the value at the comma, and takes `b)` for a key. */
export function refuseTornExpressions(written: unknown, path: Path): void {
  if (typeof written !== 'object' || written === null) return;

  for (const [key, value] of Object.entries(written)) {
    if (value === null && !key.startsWith('{') && key.includes(')')) {
      throw new Refusal(
        [...path, key],
        'a comma has split the expression before this; inside { }, put an expression in double quotes',
      );
    }
    refuseTornExpressions(value, [...path, Array.isArray(written) ? Number(key) : key]);
  }
}

/** YAML reads `{{ x }}` as a mapping whose key is a mapping. */
function isBareBraces(written: unknown): boolean {
  return (
    isRecord(written) &&
    Object.entries(written).some(([key, value]) => key.startsWith('{') && value === null)
  );
}

function expressionBody(written: unknown, words: readonly string[]): Body {
  if (isBareBraces(written) || (typeof written === 'string' && /\{[{%]/.test(written))) {
    throw new Fault(
      'this is an expression, so leave out the {{ }}; only prompt and system are templates, and ~ joins texts',
    );
  }
  if (typeof written !== 'string' || words.includes(written) || written.trim() === '') {
    return { constant: fromWritten(written) };
  }
  return { expression: parseExpression(written) };
}

function templateBody(written: unknown): Body {
  if (isBareBraces(written)) {
    throw new Fault(
      'YAML takes a value that begins with {{ for a mapping; put it in double quotes',
    );
  }
  if (typeof written === 'object') {
    throw new Fault('must be a text; put it in double quotes, or on the lines below a |');
  }
  return { template: parseTemplate(textOf(fromWritten(written))) };
}

export function placeOf(path: Path): string {
  return path.slice(1).join('.');
}

export function readerAt(path: Path, view: View, roles: string[], made: Formula[]): Reader {
  function formula(key: string, written: unknown, parse: () => Body, own = view): Formula {
    const where = [...path, key];
    const source = typeof written === 'string' ? written : '';
    const result = { ...at(where, parse), path: where, place: placeOf(where), source, view: own };
    made.push(result);
    return result;
  }

  const reader: Reader = {
    path,
    made,
    roles,
    inside: (keys, change) => readerAt([...path, ...keys], { ...view, ...change }, roles, made),
    value: (key, written, words = []) =>
      formula(key, written, () => expressionBody(written, words)),
    optional: (key, written) => (written === undefined ? undefined : reader.value(key, written)),
    template: (key, written) =>
      written === undefined || written === null
        ? undefined
        : formula(key, written, () => templateBody(written), { ...view, isShown: true }),

    assignments(key, written = {}) {
      for (const name of Object.keys(written)) checkName(name, [...path, key, name]);
      const inner = reader.inside([key]);
      return Object.entries(written).map(([name, value]) => [name, inner.value(name, value)]);
    },
    refuse(keys, message) {
      throw new Refusal([...path, ...keys], message);
    },
  };
  return reader;
}
