import { z } from 'zod';
import { excerpt } from '../../core/values/text.js';

const round = z.int();
const agent = z.int().describe('From 0.');
const name = z.string().describe("In Python: the agent's name.");
const figure = z.number().nullable().describe('A boolean is 0 or 1, and null is missing.');
const place = z.int().describe('From 1, its place among what the code did in this round.');

const agentJoined = z.object({
  type: z.literal('agent.joined'),
  round,
  agent,
  name,
  role: z.string(),
  system: z.string().nullable(),
  memory: z.int().nullable().describe('How many exchanges it keeps. Null is all.'),
});

const agentActed = z.object({
  type: z.literal('agent.acted'),
  round,
  agent,
  action: z.union([z.int(), z.string()]).describe('In Python: its first field, in brief.'),
  valid: z.boolean().describe('In Python: false when the ask gave its `otherwise`.'),
  observed: z
    .array(z.int())
    .describe('In Python: those who told it something since its last prompt.'),
  reply: z.string().nullable().describe('In Python: null for a move by rule.'),
  call: z.string().nullable(),
  name,
  role: z.string(),
  step: z.string(),
  prompt: z.string().nullable(),
  kept: z.boolean(),
  fields: z.array(z.object({ name: z.string(), value: z.unknown(), heard_by: z.array(z.int()) })),
});

const agentForgot = z.object({ type: z.literal('agent.forgot'), round, agent });

const messageTold = z.object({
  type: z.literal('message.told'),
  round,
  place,
  sender: z.string().nullable().describe('As it was named to those who were told.'),
  agent: agent.nullable().describe("The sender's seat, if it is an agent."),
  to: z.array(z.int()),
  text: z.string(),
});

const toolCalled = z.object({
  type: z.literal('tool.called'),
  round,
  place,
  agent,
  name,
  step: z.string(),
  tool: z.string(),
  arguments: z.string().describe('As the model wrote them, which need not be JSON.'),
  result: z.string().nullable(),
  error: z.string().nullable().describe('What the model was told in place of a result.'),
  call: z.string().describe('The hash of the request whose reply called it.'),
});

const valueRecorded = z.object({
  type: z.literal('value.recorded'),
  round,
  name: z.string(),
  value: figure,
  position: z.int().describe("In Python: from 0, its place among the episode's records."),
});

const rowLogged = z.object({
  type: z.literal('row.logged'),
  round,
  place,
  table: z.string(),
  row: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
});

const episodeReturned = z.object({
  type: z.literal('episode.returned'),
  round,
  measures: z.record(z.string(), figure),
  booleans: z.array(z.string()).describe('The measures that were True or False.'),
});

const roundEnded = z.object({
  type: z.literal('round.ended'),
  round,
  read: z.array(z.string()).describe('In Python: the parameters that the code read in this round.'),
  trail: z.string().describe('In Python: a digest of all that the code has been handed.'),
});

export const facts = z.discriminatedUnion('type', [
  agentJoined,
  agentActed,
  agentForgot,
  messageTold,
  toolCalled,
  valueRecorded,
  rowLogged,
  episodeReturned,
  roundEnded,
]);
export type PythonFact = z.infer<typeof facts>;
export type AgentActed = z.infer<typeof agentActed>;

export function agentsIn(played: PythonFact[]): string[] {
  return played.filter((fact) => fact.type === 'agent.joined').map((fact) => fact.name);
}

/** A text stays as it is, and anything else is JSON. */
export function fieldText(value: unknown): string | null {
  return value === null || typeof value === 'string' ? value : JSON.stringify(value);
}

/** An answer in one text. */
export function answerText({ fields }: AgentActed): string {
  const texts = fields.map(({ value }) => fieldText(value) ?? 'missing');
  return texts
    .map((text, at) => (fields.length > 1 ? `${fields[at]?.name}: ${text}` : text))
    .join('\n');
}

const givenFields = z.array(z.object({ name: z.string(), value: z.unknown() }));

/** A fact as a host gives it, with what the engine knows itself. */
export function completed(
  given: Record<string, unknown>,
  round: number,
  place: number,
): PythonFact {
  if (given.type !== 'agent.acted') return facts.parse({ ...given, round, place });

  const fields = givenFields.parse(given.fields).map((field) => ({ ...field, heard_by: [] }));
  const first = fields[0]?.value ?? null;
  const action = Number.isSafeInteger(first) ? first : excerpt(fieldText(first) ?? '', 100);
  return facts.parse({ ...given, round, action, fields });
}
