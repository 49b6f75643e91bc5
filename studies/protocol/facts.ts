import { z } from 'zod';

const round = z.int().describe('In a protocol: 0 before the first round.');
const agent = z.int().describe('From 0.');
const value = z
  .unknown()
  .describe('A mapping whose keys are not all words is { "$pairs": [[key, value], …] }.');
const figure = z.number().nullable().describe('A boolean is 0 or 1, and null is missing.');

export const facts = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('agent.seated'),
    agent,
    role: z.string(),
    index: z.int().describe('Its place within the role.'),
    model: z.record(z.string(), z.unknown()).nullable().describe('Null for a rule-based agent.'),
  }),

  z.object({
    type: z.literal('agent.linked'),
    agent,
    neighbours: z
      .array(z.int())
      .describe(
        'The agents that it observes. While they stay the same, or none, there is no event.',
      ),
    round: z.int().optional().describe('The round from which they hold, unless from the start.'),
  }),

  z.object({
    type: z.literal('agent.briefed'),
    agent,
    system: z.string(),
    memory: z.int().nullable().describe('How many exchanges it keeps. Null is all.'),
  }),

  z.object({
    type: z.literal('protocol.started'),
    rounds: z.int().describe('The most rounds.'),
  }),

  z.object({
    type: z.literal('variable.set'),
    round,
    name: z.string(),
    changes: z.array(
      z.object({
        agent: agent.nullable().describe('Null for a variable of the world.'),
        value,
        appended: z.boolean().optional().describe('The value was added to the end of the old one.'),
      }),
    ),
  }),

  z.object({
    type: z.literal('groups.matched'),
    round,
    groups: z.array(z.array(z.int())),
  }),

  // The games study publishes this type too, with a payoff. What a protocol pays is in its variables.
  z.object({
    type: z.literal('agent.acted'),
    round,
    agent,
    action: z.union([z.int(), z.string()]).describe('In a protocol: its first field, in brief.'),
    valid: z.boolean().describe('In a protocol: false when the reply could not be read.'),
    observed: z.array(z.int()).describe('In a protocol: the senders of the messages in `heard`.'),
    reply: z.string().nullable().describe('In a protocol: null for a script.'),
    call: z.string().nullable(),

    step: z
      .string()
      .describe("The ask's name, with #2 and so on if the agent had it before in this round."),
    role: z.string(),
    prompt: z
      .string()
      .nullable()
      .describe('What it was asked, without its memory. Null for a script.'),
    kept: z.boolean().describe('False for a probe.'),
    messages: z.int().describe('How many messages it had been sent when it was asked.'),
    fields: z.array(
      z.object({
        name: z.string(),
        value: value.describe('Null is missing. One with `per` is a mapping.'),
        heard_by: z.array(z.int()),
      }),
    ),
  }),

  z.object({ type: z.literal('agent.forgot'), round, agent }),

  z.object({
    type: z.literal('value.recorded'),
    round,
    name: z.string(),
    value: figure,
  }),

  z.object({ type: z.literal('round.ended'), round }),

  z.object({
    type: z.literal('protocol.ended'),
    round,
    measures: z.record(z.string(), figure),
  }),
]);

export type ProtocolFact = z.infer<typeof facts>;
export type AgentActed = Extract<ProtocolFact, { type: 'agent.acted' }>;
export type AgentLinked = Extract<ProtocolFact, { type: 'agent.linked' }>;
export type VariableSet = Extract<ProtocolFact, { type: 'variable.set' }>;
