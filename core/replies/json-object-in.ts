import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { withoutThinking } from './thinking.js';

/** A failed `JSON.parse` is slow, and a reply with more objects than this has no single answer. */
const MOST_OBJECTS = 64;
const DEEPEST = 32;

export interface JsonPart {
  start: number;
  source: string;
  /** Undefined when the braces hold something that is not JSON. */
  object: Record<string, unknown> | undefined;
}

function parsed(source: string): JsonPart['object'] {
  try {
    const value: unknown = JSON.parse(source);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Where the object that opens at `start` ends, or -1 if it never does. */
function endOf(text: string, start: number): number {
  let depth = 0;
  let quoted = false;

  for (let at = start; at < text.length && depth <= DEEPEST; at++) {
    const char = text[at];
    if (char === '"') quoted = !quoted;
    else if (quoted) at += char === '\\' ? 1 : 0;
    else if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0) return at + 1;
  }
  return -1;
}

/** The outermost stretches that open like a JSON object, in one pass. Undefined if too many. */
export function jsonParts(text: string): JsonPart[] | undefined {
  const opening = /\{\s*(?:["']|\w{1,40}\s{0,4}:)/g;
  const parts: JsonPart[] = [];

  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    if (parts.length === MOST_OBJECTS) return undefined;

    const end = endOf(text, match.index);
    const source = text.slice(match.index, end < 0 ? undefined : end);
    parts.push({ start: match.index, source, object: end < 0 ? undefined : parsed(source) });
    opening.lastIndex = match.index + source.length;
  }
  return parts;
}

/** The one JSON object in a reply, whether alone, fenced or among prose. */
export function jsonObjectIn(text: string): Record<string, unknown> | undefined {
  const objects = (jsonParts(withoutThinking(text)) ?? []).flatMap(({ object }) =>
    object ? [object] : [],
  );
  return objects.length === 1 || new Set(objects.map(canonical)).size === 1
    ? objects[0]
    : undefined;
}
