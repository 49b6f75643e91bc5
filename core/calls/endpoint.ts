import { z } from 'zod';

const url = z
  .url({ protocol: /^https?$/, error: 'give an address that starts with http:// or https://' })
  .refine(
    (text) => !/^\w+:\/\/[^/]*@|\?/.test(text),
    'an address holds no key or query; use key_env',
  );

const variable = z
  .string()
  .regex(/^[A-Za-z_]\w{0,63}$/, 'name the variable that holds the key, not the key');

const priceSchema = z.strictObject({
  input: z.number().min(0),
  /** Of an input token that is read from the prompt cache, or written to it. By default `input`. */
  cached_input: z.number().min(0).optional(),
  cache_write: z.number().min(0).optional(),
  output: z.number().min(0).default(0),
});

/** A pool of model servers, as `murmur.yaml` describes it. */
export const endpointSchema = z.strictObject({
  api: z.enum(['openai', 'responses', 'anthropic', 'ollama']),
  urls: z.array(url).min(1).max(1024),
  /** The environment variable that holds the key. */
  key_env: variable.optional(),
  /** The environment variable that holds further headers, one `Name: value` a line. */
  headers_env: variable.optional(),
  /** A PEM file of the authorities to trust for these addresses, in place of the public ones. */
  ca_file: z.string().min(1).optional(),
  /** Calls in flight, over all addresses and all workers. */
  concurrency: z.int().min(1).max(65_536).default(16),
  requests_per_minute: z.number().positive().optional(),
  /** How a hosted API queues and bills the calls. */
  service_tier: z.enum(['auto', 'default', 'flex', 'priority']).optional(),
  /** How long a call's server may be silent. */
  timeout_seconds: z.number().positive().max(86_400).default(300),
  /** How long the endpoint may keep failing before the sweep pauses. */
  patience_seconds: z.number().positive().max(604_800).default(600),
  /** Ollama's `num_ctx`. */
  context_tokens: z.int().min(128).default(8192),
  /** Whether a model must be on the server's own list before a sweep starts. */
  check_models: z.boolean().default(true),
  /** Per million tokens, by model name without the endpoint. */
  prices: z.record(z.string(), priceSchema).default({}),
});
export type EndpointConfig = z.infer<typeof endpointSchema>;
export type Endpoints = ReadonlyMap<string, EndpointConfig>;
