import { Fault } from './fault.js';
import type { Token } from './tokens.js';

/** Reads tokens from first to last. A phrase is a sign, a word, or several words such as "not in". */
export interface Cursor {
  peek(ahead?: number): Token | undefined;
  sees(word: string, ahead?: number): boolean;
  /** Passes whichever of the phrases comes next. */
  take(...phrases: string[]): string | undefined;
  takeA(kind: Token['is']): Token | undefined;
  /** As `take` and `takeA`, but anything else is a fault. */
  expect(phrase: string): string;
  expectA(kind: Token['is']): Token;
  /** Entries with commas between them, up to and past a closing bracket. */
  entriesTo<T>(closer: string, entry: () => T): T[];
  /** A fault on the line of the next token. */
  fault(message: string): Fault;
  isLenient: boolean;
}

let isLenient = false;

/** Version 0.2.0 took a missing comma inside brackets for given, and what it stored is read as it was played. */
export function leniently<T>(parse: () => T): T {
  isLenient = true;
  try {
    return parse();
  } finally {
    isLenient = false;
  }
}

export function cursorOver(tokens: Token[]): Cursor {
  let at = 0;

  const peek = (ahead = 0): Token | undefined => tokens[at + ahead];
  const fault = (message: string): Fault => new Fault(message, peek()?.line);
  const sees = (word: string, ahead = 0): boolean =>
    peek(ahead)?.value === word && peek(ahead)?.is !== 'string';

  function unexpected(): never {
    const value = peek()?.value;
    if (!value) throw fault('the expression is incomplete; add what is missing at its end');

    const cure = value === '=' ? 'compare with ==' : 'check the expression, and put text in quotes';
    throw fault(`"${value}" is not expected here; ${cure}`);
  }

  function take(...phrases: string[]): string | undefined {
    const found = phrases.find((phrase) => phrase.split(' ').every(sees));
    at += found?.split(' ').length ?? 0;
    return found;
  }

  const takeA = (kind: Token['is']) => (peek()?.is === kind ? tokens[at++] : undefined);
  const expect = (phrase: string): string => take(phrase) ?? unexpected();
  const expectA = (kind: Token['is']): Token => takeA(kind) ?? unexpected();

  function entriesTo<T>(closer: string, entry: () => T): T[] {
    const entries: T[] = [];
    while (!take(closer)) {
      entries.push(entry());
      if (isLenient) take(',');
      else if (!sees(closer)) expect(',');
    }
    return entries;
  }

  return { peek, sees, take, takeA, expect, expectA, entriesTo, fault, isLenient };
}
