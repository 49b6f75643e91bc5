import { LRUCache } from 'lru-cache';
import Mustache, { type TemplateSpans } from 'mustache';
import { z } from 'zod';
import { messageOf, suggest } from '../input/errors.js';

const LONGEST_TEMPLATE = 20_000;
const NAMING_TAGS = new Set(['name', '&', '#', '^']);

// Mustache's own cache never forgets, and a server sees every template that anyone submits.
Mustache.templateCache = new LRUCache<string, string>({ max: 500 });

function problemsIn(spans: TemplateSpans, allowed: readonly string[]): string[] {
  return spans.flatMap(([tag, name, , , children]) => {
    if (tag === '>') return [`{{>${name}}} includes a partial, which prompts do not have`];
    if (!NAMING_TAGS.has(tag)) return [];

    const inner = Array.isArray(children) ? problemsIn(children, allowed) : [];
    if (name === '.' || allowed.includes(name)) return inner;
    return [`unknown placeholder {{${name}}}; ${suggest(name, allowed)}`, ...inner];
  });
}

/** What is wrong with a template: bad syntax, or placeholders that would silently stay empty. */
function templateProblems(template: string, allowedNames: readonly string[]): string[] {
  try {
    return [...new Set(problemsIn(Mustache.parse(template), allowedNames))];
  } catch (error) {
    return [`not a Mustache template: ${messageOf(error)}`];
  }
}

/** A prompt parameter. `allowedNames` includes the names used inside sections. */
export function templateParam(
  defaultText: string,
  allowedNames: readonly string[],
): z.ZodPrefault<z.ZodString> {
  const placeholders = allowedNames.map((name) => `{{${name}}}`).join(', ') || 'none';

  return z
    .string()
    .max(LONGEST_TEMPLATE, { abort: true })
    .superRefine((template, context) => {
      for (const message of templateProblems(template, allowedNames)) context.addIssue(message);
    })
    .prefault(defaultText)
    .describe(`A Mustache template. Placeholders: ${placeholders}.`);
}

/** Values go in as they are: neither escaped nor read as templates themselves. */
export function fill(template: string, values: object): string {
  return Mustache.render(template, values, undefined, { escape: String });
}
