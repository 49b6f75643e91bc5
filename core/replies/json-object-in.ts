import { canonical } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import { withoutThinking } from './thinking.js';

/** A failed `JSON.parse` is slow, and a reply with more objects than this has no single answer. */
const MOST = { objects: 64, depth: 32 };

const STRING = String.raw`"(?:[^"\\]|\\[^])*"`;
// A comma must lead to a key, or "1,5" would be read as 1.
const VALUE = String.raw`(?:${STRING}|'[^'"{}[\]]*'|[\w.+-]+)(?=\s*(?:\}|,\s*["'}a-z_]))|${STRING}$`;
const MEMBER = String.raw`(${STRING}|'?\b\w{1,60}'?)\s{0,9}:\s*(${VALUE})?`;
const LEXEME = new RegExp(String.raw`${MEMBER}|${STRING}?|[{}[\]]`, 'gi');

function parsed(source: string): unknown {
  try {
    return /^["{]|^null$/.test(source) ? JSON.parse(source) : source.replace(/^'|'$/g, '');
  } catch {
    return source;
  }
}

export interface JsonPart {
  start: number;
  end: number;
  /** Those with a whole value have it. `JSON.parse` would hide a repeated key, and refuse a cut object. */
  members: { key: string; value: unknown }[];
  object?: Record<string, unknown> | undefined;
}

function partAt(text: string, start: number): JsonPart {
  const members = [];
  let depth = 0;

  for (const { 0: lexeme, 1: key, 2: value, index } of text.slice(start).matchAll(LEXEME)) {
    if (key && depth === 1) members.push({ key: `${parsed(key)}`, value: value && parsed(value) });
    if ((lexeme === '{' || lexeme === '[') && ++depth > MOST.depth) break;
    if ((lexeme !== '}' && lexeme !== ']') || --depth > 0) continue;

    const end = start + index + 1;
    const object = parsed(text.slice(start, end));
    return { start, end, members, object: isRecord(object) ? object : undefined };
  }
  return { start, end: text.length, members };
}

/** The outermost stretches that open like a JSON object, in one pass. */
export function jsonParts(text: string): JsonPart[] {
  const parts: JsonPart[] = [];
  for (const { index } of text.matchAll(/\{\s*(?:["']|\w{1,40}\s{0,4}:)/g)) {
    if (index < (parts.at(-1)?.end ?? 0)) continue;
    if (parts.push(partAt(text, index)) > MOST.objects) return [];
  }
  return parts;
}

export function soleObject(parts: JsonPart[]): Record<string, unknown> | undefined {
  const [first, ...others] = parts.flatMap(({ object }) => (object ? [object] : []));
  return others.every((other) => canonical(other) === canonical(first)) ? first : undefined;
}

/** The one JSON object in a reply, whether alone, fenced or among prose. */
export function jsonObjectIn(text: string): Record<string, unknown> | undefined {
  return soleObject(jsonParts(withoutThinking(text)));
}
