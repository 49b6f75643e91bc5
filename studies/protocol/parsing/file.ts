import { z } from 'zod';
import { EDITION } from '../../../core/sweep/defaults.js';

// The shape of a protocol as it is written. Editors show these descriptions.

const written = z.union([
  z.string(),
  z.number(),
  z.boolean(),
  z.null(),
  z.array(z.unknown()),
  z.record(z.string(), z.unknown()),
]);
export type Written = z.infer<typeof written>;

export const WORDS = {
  seating: ['shuffled', 'fixed'],
  network: ['full', 'ring', 'star', 'line', 'none'],
  memory: ['chat', 'none'],
  order: ['together', 'in_turn', 'shuffled'],
  format: ['json', 'free'],
  match: ['pairs', 'one_pair', 'round_robin'],
  to: ['nobody', 'all', 'neighbours', 'group'],
} as const;

const value = (description: string) => written.optional().describe(description);
const values = (description: string) =>
  z.record(z.string(), written).optional().describe(description);
const word = (key: keyof typeof WORDS, description: string) =>
  written.optional().meta({ description, examples: [...WORDS[key]] });
const text = (description: string) => z.string().min(1).max(100).optional().describe(description);

const fieldSchema = z.strictObject(
  {
    type: z.enum(['text', 'integer', 'number', 'boolean', 'choice']),
    choices: value('What a choice may be.'),
    min: value('The lowest number, or the fewest characters of a text.'),
    max: value('The highest number, or the most characters of a text.'),
    per: value('A list of keys, with one value for each.'),
    to: word('to', 'Who hears it. It may also be a role.'),
    otherwise: value('Its value when the reply cannot be read. Without one, it is then missing.'),
    tag: text('With format: free, it is read from <TAG>…</TAG>.'),
    label: text('With format: free, it is read after this label.'),
  },
  {
    error: ({ code }) =>
      code === 'invalid_type'
        ? 'a field is a mapping with its type, as in { type: text }'
        : undefined,
  },
);
export type WrittenField = z.infer<typeof fieldSchema>;

const stepSchema = z
  .strictObject({
    when: value('The step is skipped unless this holds. On ask and for, it is tested per agent.'),

    ask: text('Who is asked: all, a role, or group.'),
    prompt: value('A Jinja template.'),
    reply: z.record(z.string(), fieldSchema).optional().describe('The fields, by name.'),
    order: word('order', 'Whether the agents answer together or one after another.'),
    format: word('format', 'free adds nothing to the prompt, and sends no schema.'),
    name: text(
      "An ask's name in tables, by default its first field. A match's keeps its draws apart.",
    ),
    keep: value('false makes a probe, which stays out of memory.'),

    set: values('Variables of the world, or with "for", of each agent.'),
    for: text('Whose variables are set: all, a role, or group.'),

    match: word('match', 'How groups form. It may also be { size: N } or { by: EXPRESSION }.'),
    repeat: value('The most passes.'),
    until: value('Ends the repeat after a pass.'),
    get steps() {
      return z.array(stepSchema).optional().describe('What a match or a repeat runs.');
    },

    record: values('Numbers to store for this round.'),
  })
  .meta({ id: 'protocol.step' });
export type WrittenStep = z.infer<typeof stepSchema>;

const roleSchema = z.strictObject({
  count: value('How many agents have it. Default: 1.'),
  model: value('endpoint/name, settings, or an expression. Default: the parameter "model".'),
  system: value('A Jinja template, rendered once.'),
  memory: word('memory', 'What it is shown of its earlier exchanges: chat, none, or how many.'),
  vars: values("Each agent's own variables, with their first values."),
  script: values('An expression for each reply field, in place of a model.'),
});
export type WrittenRole = z.infer<typeof roleSchema>;

const steps = (description: string) => z.array(stepSchema).optional().describe(description);

export const protocolSchema = z.strictObject({
  roles: z.record(z.string(), roleSchema.nullable()).describe('The kinds of agent, by name.'),
  seating: word('seating', 'shuffled deals the roles to seats by seed.'),
  network: word('network', 'It may also be { topology, links }, or [observer, observed] pairs.'),
  world: values("The episode's variables, with their first values."),
  rounds: value('The most rounds. Default: 1.'),
  until: value('Ends the episode after a round.'),
  before: steps('Steps before the first round.'),
  each_round: steps('Steps of every round.'),
  after: steps('Steps after the last round.'),
  measures: values('Numbers or booleans, computed at the end. The first is the headline.'),
  edition: z
    .int()
    .min(1)
    .max(EDITION)
    .optional()
    .describe('1 reads its data and draws as before 0.3.0, so that it can reuse such a sweep.'),
});
export type WrittenProtocol = z.infer<typeof protocolSchema>;
