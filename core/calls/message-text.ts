import type { Message } from './call.js';

/** A message or a reply as people read it, with its tool calls. */
export function messageText({ content, calls = [] }: Pick<Message, 'content' | 'calls'>): string {
  const lines = calls.map((call) => `${call.name}(${call.arguments})`);
  return [content, ...lines].filter(Boolean).join('\n');
}
