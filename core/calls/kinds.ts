// All that differs between the kinds of call, but for how a server is asked for each.
import type { Row } from '../values/table.js';
import type { Call, Request } from './call.js';
import { madeUpText } from './made-up-reply.js';

export type Kind = Request['kind'];
export type RequestOf<K extends Kind> = Extract<Request, { kind: K }>;

/** A reply's text, or an embedding's vectors. */
export type Scripted = string | number[][];

interface Handler {
  /** The request as people read it. */
  text(): string;
  /** The columns that it adds to an export of `calls` with prompts. */
  columns(): Row;
  /** The same request about another text. */
  about(text: string): Request;
  /** A reply that fits it, for looking ahead without a model. */
  madeUp(hash: string): Scripted;
}

const HANDLERS: { [K in Kind]: (request: RequestOf<K>) => Handler } = {
  chat: (request) => ({
    text: () => request.messages.map(({ role, content }) => `[${role}]\n${content}`).join('\n\n'),
    columns() {
      const { messages } = request;
      const system = messages.filter(({ role }) => role === 'system').map(({ content }) => content);
      return {
        system: system.length > 0 ? system.join('\n\n') : null,
        prompt: messages.findLast(({ role }) => role === 'user')?.content ?? null,
        messages: JSON.stringify(messages),
      };
    },
    about: (content) => ({ ...request, messages: [{ role: 'user', content }] }),
    madeUp: (hash) => madeUpText(request.schema, hash),
  }),

  embed: (request) => ({
    text: () => request.texts.map((text) => `[embed]\n${text}`).join('\n\n'),
    columns: () => ({ prompt: JSON.stringify(request.texts) }),
    about: (text) => ({ ...request, texts: [text] }),
    madeUp: () => request.texts.map(() => [1, 0]),
  }),
};

export function handlerOf<K extends Kind>(request: RequestOf<K> & { kind: K }): Handler {
  return HANDLERS[request.kind](request);
}

export const promptText = (request: Request): string => handlerOf(request).text();

export const madeUpReply = ({ request, hash }: Call): Scripted => handlerOf(request).madeUp(hash);

/** Whether a reply is a chat's, and so something that was said. Any other ends in the name of its kind. */
export function isSaid({ finish }: { finish?: unknown }): boolean {
  return !Object.hasOwn(HANDLERS, String(finish));
}

/** Whether it is the reply to a question as that was first put. */
export function isFirstAsked(reply: { finish: string; attempt: number }): boolean {
  return reply.attempt === 1 && isSaid(reply);
}
