// Gets what an episode's code waits for: a model's turn, or a recorded function's result.
import { z } from 'zod';
import { messageSchema, type Reply } from '../../core/calls/call.js';
import { attemptsCall, callsInText, toolSchema, type ToolCall } from '../../core/calls/tools.js';
import { seatModel } from '../../core/fork/seats.js';
import { ABANDONED, markedIfCut } from '../../core/replies/ending.js';
import { modelOf, ownParams, type PythonRound } from './params.js';
import { readTyped } from './read-typed.js';
import { inText, TEXT_API } from './text-tools.js';

const place = z.array(z.union([z.string(), z.int()]));

export const waitSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('chat'),
    place,
    agent: z.int(),
    purpose: z.string(),
    attempt: z.int(),
    model: z.unknown(),
    messages: z.array(messageSchema),
    schema: z.record(z.string(), z.unknown()).nullable(),
    tools: z.array(toolSchema),
    /** The ask's tools are offered in this turn. */
    offer: z.boolean(),
  }),
  z.object({
    kind: z.literal('recorded'),
    place,
    function: z.string(),
    code: z.string(),
    arguments: z.string(),
  }),
]);
export type Wait = z.infer<typeof waitSchema>;
type ChatWait = Extract<Wait, { kind: 'chat' }>;

export interface Answered {
  /** What the code is handed. */
  answer: unknown;
  /** The code found it unreadable. */
  reject?(): void;
}

export interface Answering {
  context: PythonRound;
  /** In a round that is played again, how a reply was read when the round was committed. */
  readAs?: ((wait: ChatWait) => unknown) | undefined;
  perform(): Promise<string>;
}

async function turn(wait: ChatWait, { context, readAs }: Answering): Promise<Answered> {
  const { agent, purpose, place, schema, tools, offer, messages } = wait;
  const [name] = place;
  const model =
    seatModel(context.episode, context.round, { seat: agent, name }) ??
    modelOf(wait.model, context.episode.params);
  const isInText = model.tools === 'text';

  function read(
    text: string,
    cut: boolean,
    reply: Reply,
  ): { calls: ToolCall[] } | { read: unknown } | undefined {
    const calls = (isInText ? callsInText(text) : reply.calls) ?? [];
    if (offer && calls.length > 0) return { calls };
    if (reply.calls || attemptsCall(text, tools)) return undefined;

    if (!schema) {
      if (text) return { read: cut ? markedIfCut(text, cut) : null };
      // After its tool calls, a model may have nothing to add.
      return !cut && messages.at(-1)?.role === 'tool' ? { read: null } : undefined;
    }

    const value = readAs ? readAs(wait) : readTyped(schema, text, cut);
    return value === undefined ? undefined : { read: value };
  }

  const { value, text, fact, reject } = await context.attempt(
    {
      model,
      purpose,
      agent,
      place,
      messages: isInText ? inText(messages, offer ? tools : []) : messages,
      ...(schema && !offer && { schema }),
      ...(offer && !isInText && { tools }),
      read,
      reminder: schema
        ? `a JSON object with ${Object.keys(schema.properties ?? {}).join(', ')}`
        : 'some text',
    },
    wait.attempt,
  );
  const told = { text, call: fact.call, readable: value !== undefined };
  if (!value) {
    const isCall =
      fact.calls !== undefined || fact.finish === ABANDONED || attemptsCall(text, tools);
    return { answer: offer && isCall ? { ...told, is_broken_call: true } : told };
  }

  if ('calls' in value) {
    const { calls } = value;
    const native = isInText ? { api: TEXT_API, message: { content: text } } : fact.native;
    const message = { role: 'assistant', content: isInText ? '' : text, calls, native };
    return { answer: { ...told, calls, message } };
  }
  if (schema) fact.read = value.read;
  return { answer: { ...told, value: value.read }, reject };
}

export async function answerTo(wait: Wait, answering: Answering): Promise<Answered> {
  if (wait.kind === 'chat') return turn(wait, answering);

  const { context, perform } = answering;
  const count = wait.place.at(-1);
  const stored = await context.recorded({
    purpose: count === 1 ? wait.function : `${wait.function}#${count}`,
    function: wait.function,
    arguments: wait.arguments,
    // Not the episode's code, so that an edit elsewhere in it can reuse the result.
    dependsOn: [wait.code, ownParams(context.episode.params)],
    run: perform,
  });
  return { answer: JSON.parse(stored) };
}
