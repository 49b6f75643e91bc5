// `tools: text`, for a model or a server that has no tool calls of its own. These words enter the
// hashes of requests, so they cannot change.
import type { Message } from '../../core/calls/call.js';
import { argumentsOf, type Tool } from '../../core/calls/tools.js';

export const TEXT_API = 'text';

function offerOf(tools: Tool[]): string {
  return [
    'You can use these tools:',
    ...tools.map((tool) => JSON.stringify(tool)),
    'To use one, reply with nothing but {"tool": <its name>, "arguments": {…}}, and you will be told its result. Otherwise answer as you are asked.',
  ].join('\n');
}

function plain({ role, content, calls = [], native, tool }: Message): Message {
  if (role === 'tool') return { role: 'user', content: `The result of ${tool?.name}: ${content}` };
  if (native?.api === TEXT_API) return { role, content: String(native.message.content) };

  const written = calls.map((call) =>
    JSON.stringify({ tool: call.name, arguments: argumentsOf(call) ?? {} }),
  );
  return { role, content: [content, ...written].filter(Boolean).join('\n') };
}

/** A conversation without tool messages, whose system prompt offers these tools. */
export function inText(messages: Message[], tools: Tool[]): Message[] {
  const offer: Message[] = tools.length > 0 ? [{ role: 'system', content: offerOf(tools) }] : [];
  const [system, rest] = [
    messages.filter(({ role }) => role === 'system'),
    messages.filter(({ role }) => role !== 'system'),
  ];
  const joined: Message[] = [];

  // Some templates refuse two messages of one role in a row.
  for (const message of [...system, ...offer, ...rest.map(plain)]) {
    const last = joined.at(-1)?.role === message.role ? joined.pop() : undefined;
    joined.push(last ? { ...last, content: `${last.content}\n\n${message.content}` } : message);
  }
  return joined;
}
