import { z } from 'zod';
import { isRecord } from '../values/is-record.js';

/** The endpoint name of rule-based agents. Studies play these themselves; no server is asked. */
export const BASELINE = 'baseline';

export const modelName = z
  .string()
  .max(200)
  .regex(/^[\w-]+\/\S+$/, 'write a model as endpoint/name, such as ollama/qwen2.5:7b');

export const thinkSchema = z.union([z.enum(['low', 'medium', 'high']), z.boolean()]);
export type Think = z.infer<typeof thinkSchema>;

/** Fields of a request's body that `extra` cannot set, since the log would then misstate the call. */
const RESERVED: Record<string, string> = {
  model: 'the name of the model is its "name"',
  messages: 'the messages come from the study',
  input: 'the messages come from the study',
  seed: "every call has a seed of its own, which follows from the sweep's",
  stream: 'Murmur decides which replies are streamed',
  n: 'Murmur reads one reply per call',
  temperature: 'set the model\'s "temperature"',
  max_tokens: 'set the model\'s "max_tokens"',
  max_completion_tokens: 'set the model\'s "max_tokens"',
  max_output_tokens: 'set the model\'s "max_tokens"',
  num_predict: 'set the model\'s "max_tokens"',
};

/** What Murmur adds to a request by itself, and a model can do without. */
export const OMISSIBLE = ['seed', 'top_p', 'response_format'] as const;

/** The schema gives these no default, so that they enter a request's hash only where a cell has them. */
export const optionalSettings = {
  top_p: z.number().gt(0).max(1).optional(),
  top_k: z.int().min(0).optional().describe('0 turns it off.'),
  stop: z
    .union([z.string().min(1).max(200), z.array(z.string().min(1).max(200)).min(1).max(16)])
    .optional(),
  think: thinkSchema.optional(),
  server_defaults: z
    .boolean()
    .optional()
    .describe('True leaves top_k, min_p and penalties to the server. Default: false.'),
  omit: z
    .array(z.enum(OMISSIBLE))
    .min(1)
    .optional()
    .describe('Fields that the server is not sent.'),
  system_role: z
    .boolean()
    .optional()
    .describe("False puts the system message into the user's turn, for a model without that role."),
  extra: z.record(z.string(), z.unknown()).optional().describe("Merged into the request's body."),
};
export type OptionalSettings = z.infer<z.ZodObject<typeof optionalSettings>>;

export interface Model extends OptionalSettings {
  /** `endpoint/name`. */
  name: string;
  /** Null sends none, for a model that takes none. */
  temperature: number | null;
  max_tokens: number;
  /** Sent as a system message before the study's own messages. */
  system?: string | undefined;
  /** Tools are described in the prompt and called in JSON, in place of the server's own way. */
  tools?: 'text' | undefined;
}

function checkOmit({ omit = [], top_p, extra }: Model, context: z.RefinementCtx): void {
  const given: Record<string, unknown> = { top_p, ...extra };

  for (const field of omit.filter((name) => given[name] !== undefined)) {
    const message = `the model also sets ${field}; remove one of the two`;
    context.addIssue({ code: 'custom', path: ['omit'], message });
  }
}

function checkExtra(model: Model, context: z.RefinementCtx): void {
  const { options, ...top } = model.extra ?? {};
  const own = (['top_p', 'top_k', 'stop', 'think'] as const).filter((key) => key in model);

  for (const key of Object.keys({ ...top, ...(isRecord(options) && options) })) {
    const twice = own.some((setting) => setting === key) && `the model has its own "${key}"`;
    const reason = Object.hasOwn(RESERVED, key) ? RESERVED[key] : twice;
    if (reason) {
      const message = `cannot be set through extra: ${reason}`;
      context.addIssue({ code: 'custom', path: ['extra', key], message });
    }
  }
}

/** A model parameter: a name, or a name with sampling settings. Parsing fills in the defaults. */
export function modelParam(defaults: Pick<Model, 'temperature' | 'max_tokens'>): z.ZodType<Model> {
  const settings = z
    .strictObject({
      name: modelName,
      temperature: z.number().min(0).max(2).nullable().default(defaults.temperature),
      max_tokens: z.int().min(1).max(32_768).default(defaults.max_tokens),
      system: z.string().max(20_000).optional(),
      tools: z
        .literal('text')
        .optional()
        .describe(
          "For a model or server without native tool calls: describes an episode's tools in the prompt.",
        ),
      ...optionalSettings,
    })
    .superRefine(checkExtra)
    .superRefine(checkOmit);

  return z.union([modelName.transform((name) => settings.parse({ name })), settings]);
}

const parsedModel = z.object({
  name: modelName,
  temperature: z.number().nullable(),
  max_tokens: z.number(),
  ...optionalSettings,
});

/** Every chat model among a cell's parsed parameters, with the keys that lead to it. */
export function modelsIn(
  params: unknown,
  path: (string | number)[] = [],
): { model: Model; path: (string | number)[] }[] {
  if (Array.isArray(params)) return params.flatMap((entry, at) => modelsIn(entry, [...path, at]));
  if (!isRecord(params)) return [];

  const model = 'max_tokens' in params ? parsedModel.safeParse(params).data : undefined;
  if (model) return [{ model, path }];
  return Object.entries(params).flatMap(([key, value]) => modelsIn(value, [...path, key]));
}

/** Whether a key sets these models apart only because rule-based agents, having no server, lack it. */
export function isServersOnly(key: string, values: unknown[]): boolean {
  if (key !== 'server_defaults') return false;

  const having = modelsIn(values).filter(({ model }) => key in model || !isBaseline(model.name));
  return new Set(having.map(({ model }) => model[key])).size === 1;
}

export function splitModelName(name: string): { endpoint: string; model: string } {
  const slash = name.indexOf('/');
  return { endpoint: name.slice(0, slash), model: name.slice(slash + 1) };
}

export function isBaseline(name: string): boolean {
  return splitModelName(name).endpoint === BASELINE;
}
