import { z } from 'zod';
import { excerpt } from '../values/text.js';
import { InputError, suggest, type Problem } from './errors.js';

type Path = NonNullable<Problem['path']>;

const KINDS: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

function shown(value: unknown): string {
  return excerpt(JSON.stringify(value) ?? 'nothing', 60);
}

function bound(issue: { origin: string; input?: unknown }, word: string, limit: unknown): string {
  if (issue.origin === 'array')
    return `needs ${word} ${limit} ${limit === 1 ? 'entry' : 'entries'}`;
  if (issue.origin === 'string') return `must have ${word} ${limit} characters`;
  return `${shown(issue.input)} is not allowed; it must be ${word} ${limit}`;
}

const explain: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      const cure = (key: string): string =>
        known.length > 0 ? suggest(key, known) : 'leave it out';
      return issue.keys.map((key) => `unknown key; ${cure(key)}`).join('\n');
    }
    case 'invalid_type': {
      const wanted = KINDS[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `is missing; give ${wanted}`;
      return `must be ${wanted}, but is ${shown(issue.input)}`;
    }
    case 'invalid_value':
      return `${shown(issue.input)} is unknown; ${suggest(String(issue.input), issue.values.map(String))}`;
    case 'too_big':
      return bound(issue, issue.inclusive ? 'at most' : 'below', issue.maximum);
    case 'too_small':
      return bound(issue, issue.inclusive ? 'at least' : 'above', issue.minimum);
    default:
      return undefined;
  }
};

/** Whether a union's branch is for another kind of value altogether. */
function isOtherKind(issues: z.core.$ZodIssue[]): boolean {
  return issues.every((issue) => {
    if (issue.path.length > 0) return false;
    if (issue.code === 'invalid_union') return issue.errors.every(isOtherKind);
    return issue.code === 'invalid_type' && issue.expected !== 'int';
  });
}

function problemsOf(issue: z.core.$ZodIssue, parent: Path): Problem[] {
  const path = [...parent, ...issue.path.filter((part) => typeof part !== 'symbol')];

  if (issue.code === 'unrecognized_keys') {
    const cures = issue.message.split('\n');
    return issue.keys.map((key, at) => ({ path: [...path, key], message: cures[at] ?? 'unknown' }));
  }
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // The branch that got furthest into the value is the one that the user meant.
    const depth = (issues: z.core.$ZodIssue[]): number =>
      isOtherKind(issues) ? -1 : Math.max(...issues.map((inner) => inner.path.length));
    const [meant = []] = issue.errors.toSorted((a, b) => depth(b) - depth(a));
    return meant.flatMap((inner) => problemsOf(inner, path));
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => problemsOf(inner, path));

  return [{ path, message: issue.message }];
}

/** Parses what a user wrote. Throws an InputError that gives each problem's path and cure. */
export function parseInput<T>(
  schema: z.ZodType<T>,
  value: unknown,
  locate: (path: Path) => Path = (path) => path,
): T {
  const result = schema.safeParse(value, { error: explain });
  if (result.success) return result.data;

  const problems = result.error.issues.flatMap((issue) => problemsOf(issue, [])).slice(0, 20);
  throw new InputError(problems.map(({ path = [], message }) => ({ path: locate(path), message })));
}
