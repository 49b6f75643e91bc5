// How a request goes out otherwise than it is stored, on every API.
import type { ChatRequest, Message } from '../../core/calls/call.js';
import { inWrittenOrder } from '../../core/calls/property-order.js';
import { mapRecords } from '../../core/values/map-records.js';
import type { Terms } from './server.js';

/** Joins the messages of one of these roles that follow each other. */
export function joinNeighbours(
  messages: Message[],
  roles: Message['role'][] = ['system', 'user', 'assistant'],
): Message[] {
  const joined: Message[] = [];

  for (const message of messages) {
    const last = joined.at(-1);
    const joins = last?.role === message.role && roles.includes(last.role);
    if (joins && !last.calls && !message.calls) {
      joined.splice(-1, 1, { ...last, content: `${last.content}\n\n${message.content}` });
    } else joined.push(message);
  }
  return joined;
}

function withoutSystemRole(messages: Message[]): Message[] {
  const asUser = (message: Message): Message =>
    message.role === 'system' ? { ...message, role: 'user' } : message;
  return joinNeighbours(messages.map(asUser), ['user']);
}

/**
 * A grammar holds a text to its `maxLength` by ending it in mid-sentence, which nothing in the reply
 * shows. Told in words, a model that runs over gives a reply that the readers refuse.
 */
function unclipped<T>(schema: T): T {
  // Few have one, and looking costs far less than copying.
  if (!JSON.stringify(schema ?? null).includes('"maxLength"')) return schema;

  return mapRecords(schema, (part) => {
    const { maxLength, ...rest } = part;
    if (typeof maxLength !== 'number') return part;

    const description = [part.description, `At most ${maxLength} characters.`];
    return { ...rest, description: description.filter(Boolean).join(' ') };
  });
}

export function asSent(request: ChatRequest, { isFirstEdition }: Terms = {}): ChatRequest {
  const messages =
    request.system_role === false ? withoutSystemRole(request.messages) : request.messages;
  if (isFirstEdition) return { ...request, messages };

  return {
    ...request,
    // Some templates refuse a second system message, and others drop it without a word.
    messages: joinNeighbours(messages, ['system']),
    schema: unclipped(request.schema),
    tools: unclipped(request.tools),
    extra: inWrittenOrder(request.extra),
  };
}
