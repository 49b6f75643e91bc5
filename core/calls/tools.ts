import { z } from 'zod';
import { jsonParts } from '../replies/json-object-in.js';

const mapping = z.record(z.string(), z.unknown());

export const toolSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** A JSON Schema. */
  parameters: mapping,
});
export type Tool = z.infer<typeof toolSchema>;

export const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.string().describe('As the model wrote them, which need not be JSON.'),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** Some providers refuse a conversation whose turns come back without their reasoning or signatures. */
export const nativeTurnSchema = z
  .object({ api: z.string(), message: mapping })
  .describe('A turn with tool calls, as the server gave it.');

const writtenCall = z.union([
  z.strictObject({ name: z.string(), arguments: mapping }),
  z.strictObject({ tool: z.string(), arguments: mapping.default({}) }),
  z.strictObject({ type: z.literal('function').optional(), name: z.string(), parameters: mapping }),
]);

const MARKUP = /<tool_call>|<function=|\[TOOL_CALLS\]|<\|(python_tag|tool_calls?\w*)\|>/;
const CALL_BEGINS =
  /["'](?:tool|name)["']\s*:\s*["'](\w+)["']\s*,\s*["'](?:arguments|parameters)\b/g;

/** The calls that a text holds as JSON. */
export function callsInText(text: string): ToolCall[] {
  return jsonParts(text)
    .flatMap(({ object }) => writtenCall.safeParse(object).data ?? [])
    .map((call, at) => ({
      id: `call_${at + 1}`,
      name: 'tool' in call ? call.tool : call.name,
      arguments: JSON.stringify('parameters' in call ? call.parameters : call.arguments),
    }));
}

/** Whether a text holds a whole call of one of these tools, which a server should have parsed. */
export function holdsCall(text: string, tools: Tool[]): boolean {
  const written = callsInText(text).map(({ name }) => name);
  return tools.some(
    ({ name }) =>
      written.includes(name) ||
      (text.trim().startsWith(`[${name}(`) && text.trim().endsWith(')]')) ||
      text.includes(`<function=${name}>`) ||
      text.includes(`[TOOL_CALLS]${name}`),
  );
}

/** Whether a text is at least an attempt at a call, and so no speech. */
export function attemptsCall(text: string, tools: Tool[]): boolean {
  if (tools.length === 0) return false;

  const begun = [...text.matchAll(CALL_BEGINS)].map(([, name]) => name);
  return (
    MARKUP.test(text) || holdsCall(text, tools) || tools.some(({ name }) => begun.includes(name))
  );
}

/** A call's arguments for a server, which refuses a conversation in which they are no JSON object. */
export function argumentsOf(
  call: Pick<ToolCall, 'arguments'>,
): Record<string, unknown> | undefined {
  try {
    return mapping.parse(JSON.parse(call.arguments));
  } catch {
    return undefined;
  }
}

/** The table of a study whose agents call tools. It has `call` and `error`. */
export const TOOL_CALLS = 'tool_calls';

/** The turns that follow an ask's tool calls have the purposes ASK/2, ASK/3 and so on. */
export function askOf(purpose: string): string {
  return purpose.replace(/\/\d+$/, '');
}

/** Which of its ask's turns has this purpose, counted from 1. */
export function turnNumberOf(purpose: string): number {
  return Number(/\/(\d+)$/.exec(purpose)?.[1] ?? 1);
}
