// The `openai` library's own accumulator keeps only the last piece of a trace, and of any other field that
// OpenAI does not have.
import { z } from 'zod';
import { isRecord } from '../../core/values/is-record.js';
import { passing } from './fault.js';
import { shaped } from './server.js';

type Fields = Record<string, unknown>;

/** The texts that arrive in pieces. Any other value replaces the one before it. */
const GROWING = /^(content|refusal|reasoning|reasoning_content|arguments|text|summary)$/;

const fields = z.record(z.string(), z.unknown());
const chunks = z.array(z.looseObject({ choices: z.array(fields).nullish() }));

/** Gemini numbers every call 0 or not at all, so a new id also begins an entry. */
function continues(entry: Fields, piece: Fields): boolean {
  const agrees = (key: string): boolean => !piece[key] || !entry[key] || piece[key] === entry[key];
  return entry.index === piece.index && agrees('id') && agrees('type');
}

function addPieces(entries: unknown[], pieces: unknown[]): unknown[] {
  for (const piece of pieces.filter(isRecord)) {
    const entry = entries.filter(isRecord).findLast((earlier) => continues(earlier, piece));
    if (entry) add(entry, piece);
    else entries.push(piece);
  }
  return entries;
}

/** Mistral's content is a list of parts while it thinks, and then a text. */
const partsOf = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : [{ type: 'text', text: value }];

function grown(key: string, was: unknown, piece: unknown): unknown {
  if (!was) return piece ?? was;
  if (!piece) return was;

  if (isRecord(was) && isRecord(piece)) return add(was, piece);
  if (Array.isArray(was) || Array.isArray(piece)) return addPieces(partsOf(was), partsOf(piece));
  return GROWING.test(key) ? `${String(was)}${String(piece)}` : piece;
}

function add(whole: Fields, piece: Fields): Fields {
  for (const [key, value] of Object.entries(piece)) {
    if (!(key in Object.prototype)) whole[key] = grown(key, whole[key], value);
  }
  return whole;
}

/** The body that a server would have sent in place of these chunks. */
export function completionOf(events: unknown[]): unknown {
  const [whole, choice]: [Fields, Fields] = [{}, {}];
  for (const { choices, ...rest } of shaped(chunks, events)) {
    add(whole, rest);
    add(choice, choices?.[0] ?? {});
  }

  const { delta, finish_reason } = choice;
  if (!finish_reason) throw passing('malformed_reply', 'the stream ended before the reply did');

  // The calls go back to the server, and only a stream numbers them.
  const calls: unknown[] =
    isRecord(delta) && Array.isArray(delta.tool_calls) ? delta.tool_calls : [];
  for (const call of calls.filter(isRecord)) delete call.index;
  return { ...whole, choices: [{ message: delta, finish_reason }] };
}
