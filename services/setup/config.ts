import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { readYaml } from '../../adapters/files/read-yaml.js';
import { endpointSchema, type EndpointConfig } from '../../core/calls/endpoint.js';
import { BASELINE } from '../../core/calls/model.js';
import { InputError } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import { pythonSettingsSchema } from '../../core/python/settings.js';
import type { Setup } from '../../engine/context.js';
import { createHosts, type PythonHosts } from '../python/local-hosts.js';
import { engineSettings, pythonHosts } from './environment.js';
import { loadStudies } from './plugins.js';

const DEFAULT_FILE = 'murmur.yaml';

const endpointName = z
  .string()
  .regex(/^[\w-]+$/, "an endpoint's name takes letters, digits, - and _")
  .refine((name) => name !== BASELINE, `"${BASELINE}" is taken by rule-based agents`);

const configSchema = z.strictObject({
  endpoints: z.record(endpointName, z.record(z.string(), z.unknown())).nullish(),
  plugins: z.array(z.string()).nullish(),
  python: pythonSettingsSchema.prefault({}),
});

export interface Config extends Setup {
  /** Built-in endpoints that neither the environment nor the file mentions. */
  unset: string[];
  /** As murmur.yaml lists them. */
  plugins: string[];
  python: PythonHosts;
}

/** `OLLAMA_HOST` as Ollama itself reads it: the scheme, the host and the port are each optional. */
function ollamaUrl(host: string): string {
  if (host.includes('://')) return host;

  const [, name, port = ':11434', path] = /^(\[.*\]|[^:/]*)(:\d+)?(.*)$/.exec(host) ?? [];
  return `http://${!name || name === '0.0.0.0' ? '127.0.0.1' : name}${port}${path}`;
}

function builtIn(env: NodeJS.ProcessEnv): Record<string, Record<string, unknown>> {
  const needsKey = env.OPENAI_API_KEY || !env.OPENAI_BASE_URL;

  return {
    ollama: { api: 'ollama', urls: [ollamaUrl(env.OLLAMA_HOST ?? '')], concurrency: 4 },
    openai: {
      api: 'openai',
      urls: [env.OPENAI_BASE_URL || 'https://api.openai.com/v1'],
      headers_env: 'OPENAI_CUSTOM_HEADERS',
      ...(needsKey && { key_env: 'OPENAI_API_KEY' }),
    },
    anthropic: {
      api: 'anthropic',
      urls: [env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com'],
      ...((env.ANTHROPIC_API_KEY || !env.ANTHROPIC_BASE_URL) && { key_env: 'ANTHROPIC_API_KEY' }),
    },
    gemini: {
      api: 'openai',
      urls: ['https://generativelanguage.googleapis.com/v1beta/openai'],
      key_env: 'GEMINI_API_KEY',
    },
  };
}

const VARIABLES: Record<string, string[]> = {
  ollama: ['OLLAMA_HOST'],
  openai: ['OPENAI_BASE_URL', 'OPENAI_API_KEY'],
  anthropic: ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_KEY'],
  gemini: ['GEMINI_API_KEY'],
};

/** `think` and `omit` change results, so they are a model's settings, which enter each request's hash. */
function refuseModelSettings(name: string, { think, omit }: Record<string, unknown>): void {
  const omitted: unknown[] = Array.isArray(omit) ? omit : [];
  const others = omitted.filter((field) => field !== 'temperature');
  const moved = {
    think: think === undefined ? [] : [`think: ${String(think)}`],
    omit: [
      ...(omitted.includes('temperature') ? ['temperature: null'] : []),
      ...(others.length > 0 ? [`omit: [${others.join(', ')}]`] : []),
    ],
  };
  const model = `{ ${[`name: ${name}/MODEL`, ...moved.think, ...moved.omit].join(', ')} }`;

  const problems = Object.entries({ think, omit })
    .filter(([, value]) => value !== undefined)
    .map(([key]) => ({
      path: ['endpoints', name, key],
      message:
        `is a setting of a model, not of an endpoint. Remove it here, and in a new sweep's file write the model as ${model}. ` +
        'A stored sweep goes on as its replies were asked for, so leave its file as it is',
    }));
  if (problems.length > 0) throw new InputError(problems);
}

/** The flex tier may keep a call waiting for 15 minutes. */
const FLEX = { timeout_seconds: 900, patience_seconds: 1800 };

const isOpenAi = (url: string): boolean => /(^|\.)api\.openai\.com$/.test(new URL(url).hostname);

function refuseTier(name: string, { api, service_tier }: EndpointConfig): void {
  const isOpenAis = service_tier === 'flex' || service_tier === 'priority';
  if (!service_tier || !(api === 'ollama' || (api === 'anthropic' && isOpenAis))) return;

  const message = `api: ${api} has no tier "${service_tier}"; remove it`;
  throw new InputError({ path: ['endpoints', name, 'service_tier'], message });
}

function endpointsOf(
  written: Record<string, Record<string, unknown>>,
  env: NodeJS.ProcessEnv,
  folder: string,
): Map<string, EndpointConfig> {
  const defaults = new Map(Object.entries(builtIn(env)));

  return new Map(
    [...new Set([...defaults.keys(), ...Object.keys(written)])].map((name) => {
      const own = written[name] ?? {};
      refuseModelSettings(name, own);

      // The key and headers of the built-in address are never sent to an address from the file unasked.
      const { key_env, headers_env, ...keyless } = defaults.get(name) ?? {};
      const access = own.urls ? {} : { key_env, headers_env };
      const merged = { ...keyless, ...access, ...(own.service_tier === 'flex' && FLEX), ...own };

      const locate = (path: (string | number)[]): (string | number)[] =>
        path[0] === 'urls' && !own.urls && defaults.has(name)
          ? [VARIABLES[name]?.[0] ?? name]
          : ['endpoints', name, ...path];
      const config = parseInput(endpointSchema, merged, locate);
      refuseTier(name, config);
      if (name === 'openai' && !own.api && config.urls.every(isOpenAi)) config.api = 'responses';
      if (config.ca_file) config.ca_file = resolve(folder, config.ca_file);
      return [name, config];
    }),
  );
}

/** Where the settings are read from, whether or not there is such a file. */
export function configPath(env: NodeJS.ProcessEnv): string {
  return resolve(env.MURMUR_CONFIG || DEFAULT_FILE);
}

/** The built-in endpoints and studies, and those of `MURMUR_CONFIG` or ./murmur.yaml. */
export async function loadConfig(env: NodeJS.ProcessEnv): Promise<Config> {
  const { leaseMs } = engineSettings(env);
  const hosts = pythonHosts(env);
  const path = env.MURMUR_CONFIG || (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
  const file = path === undefined ? undefined : await readYaml(path);

  try {
    const { endpoints, plugins, python: settings } = parseInput(configSchema, file?.value ?? {});
    const python = createHosts({ ...settings, ...hosts }, env);
    const unset = Object.entries(VARIABLES)
      .filter(
        ([name, variables]) => !endpoints?.[name] && !variables.some((variable) => env[variable]),
      )
      .map(([name]) => name);

    return {
      env,
      unset,
      leaseMs,
      python,
      plugins: plugins ?? [],
      endpoints: endpointsOf(endpoints ?? {}, env, dirname(path ?? '.')),
      studies: await loadStudies(plugins ?? [], dirname(path ?? '.'), python),
    };
  } catch (error) {
    throw file?.blame(error) ?? error;
  }
}
