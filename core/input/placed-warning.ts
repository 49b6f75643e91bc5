// A plan's warnings are sentences. One about a place in the sweep file opens with that place in full,
// as in `protocol.round[2].ask: …`, from which a client that has the file finds the line.
import { z } from 'zod';
import { InputError, type Problem } from './errors.js';

const STEP = /\.?([\w$]+)|\[(\d+|"(?:[^"\\]|\\.)*")\]/g;
const PLACED = /^([\w$]+(?:\.[\w$]+|\[(?:\d+|"(?:[^"\\]|\\["\\])*")\])*): (.*)$/s;

export function warningOf(problem: Problem): string {
  const { file, path = [], message } = problem;
  if (file !== undefined || path.length === 0) return new InputError(problem).message;
  return `${z.core.toDotPath(path)}: ${message}`;
}

/** Undefined unless the warning opens with a place. */
export function placeIn(warning: string): Required<Pick<Problem, 'path' | 'message'>> | undefined {
  const [, place, message] = PLACED.exec(warning) ?? [];
  if (place === undefined || message === undefined) return undefined;

  const path = [...place.matchAll(STEP)].map(([, key, quoted = '']) => key ?? JSON.parse(quoted));
  return { path, message };
}
