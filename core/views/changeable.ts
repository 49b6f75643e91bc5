import { z } from 'zod';

const settingSchema = z.object({
  name: z.string(),
  key: z
    .string()
    .describe("What `set` takes for it. A model's is that of its name, which keeps its settings."),
  isVariable: z.boolean().describe('It is set once, as the round starts.'),
  kind: z.enum(['number', 'text', 'choice', 'model', 'list', 'mapping', 'any']),
  present: z.string().describe('As it would be typed, or its name where the sweep names it.'),
  choices: z
    .array(z.string())
    .describe('All that a choice can be. Otherwise the values that the sweep names.'),
});
export type ChangeableSetting = z.infer<typeof settingSchema>;

/** What a fork of one episode can change from one round on. */
export const changeableSchema = z.object({
  settings: z.array(settingSchema),
  agents: z
    .array(z.object({ seat: z.number(), model: z.string(), canForget: z.boolean() }))
    .describe('Those that a model plays from that round on, if the study lets a fork change one.'),
});
export type ChangeableView = z.infer<typeof changeableSchema>;
