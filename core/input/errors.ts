import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { pluginPlaceOf } from './plugin-place.js';

export const problemSchema = z.object({
  /** What is wrong and how to cure it. */
  message: z.string(),
  /** Keys leading to the value in the sweep file; the CLI turns them into a line. */
  path: z.array(z.union([z.string(), z.number()])).optional(),
  file: z.string().optional(),
  line: z.number().optional(),
});
export type Problem = z.infer<typeof problemSchema>;

/** How the API answers when it refuses or fails. */
export const errorSchema = z.object({
  error: z.string(),
  problems: z.array(problemSchema).optional(),
});
export type ErrorBody = z.infer<typeof errorSchema>;

/** The user's input is at fault: exit 2, HTTP 400, and no stack trace. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  readonly problems: Problem[];

  constructor(problems: string | Problem | Problem[]) {
    const list = [problems].flat().map((p) => (typeof p === 'string' ? { message: p } : p));
    super(list.map(describeProblem).join('\n'));
    this.problems = list;
  }
}

/** The user named a sweep, episode or table that does not exist: HTTP 404. */
export class NotFoundError extends InputError {
  override readonly name = 'NotFoundError';
}

/** A service that is needed does not answer: HTTP 503, exit 1, and worth another try. */
export class UnavailableError extends Error {
  override readonly name = 'UnavailableError';
}

function describeProblem({ file, line, path = [], message }: Problem): string {
  const place = [file, line].filter((part) => part !== undefined).join(':');
  const key = path.filter((part) => typeof part === 'string').join('.');
  return [place, key, message].filter(Boolean).join(': ');
}

/** The cure for an unknown name: the nearest known one if it looks like a slip, else all of them. */
export function suggest(unknown: string, known: readonly string[]): string {
  if (known.length === 0) return 'there are none';

  const typed = unknown.slice(0, 200).toLowerCase();
  const nearest = closest(typed, known);
  if (distance(typed, nearest) <= Math.max(2, nearest.length / 3)) {
    return `did you mean "${nearest}"?`;
  }
  return `choose from ${known.slice(0, 30).join(', ')}${known.length > 30 ? ', …' : ''}`;
}

/** An error from a plugin's code gets its file and line, at the end of the first line. */
export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null || !('message' in error)) return String(error);

  const message = String(error.message) || (codeOf(error) ?? 'unknown error');
  const place = error instanceof InputError ? undefined : pluginPlaceOf(error);
  return place ? message.replace(/$/m, () => ` (${place})`) : message;
}

/** Node's and Postgres's `code`, looked for through `cause`, where fetch keeps it. */
export function codeOf(error: unknown): string | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  if ('code' in error && typeof error.code === 'string') return error.code;
  return 'cause' in error ? codeOf(error.cause) : undefined;
}
