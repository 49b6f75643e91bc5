import { connectEndpoint } from '../../adapters/models/connect.js';
import { ModelFault } from '../../adapters/models/fault.js';
import { isListedAs, type ModelServer } from '../../adapters/models/server.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { splitModelName } from '../../core/calls/model.js';
import { InputError, messageOf, suggest, type Problem } from '../../core/input/errors.js';
import type { Setup } from '../context.js';
import type { ModelNeed } from './plan.js';
import { ignoredByOllamaV1 } from './unsendable.js';

const CHECK_SECONDS = 10;

/** Azure's list does not have the names of deployments. */
const UNLISTED =
  "If the server's list of models is not like OpenAI's, set check_models: false on the endpoint.";

export type Listing = Awaited<ReturnType<ModelServer['models']>>;

/** What each of an endpoint's addresses serves, or why it does not say. */
export async function listModels(
  config: EndpointConfig,
  env: NodeJS.ProcessEnv,
): Promise<{ url: string; answer: Listing | ModelFault }[]> {
  const timeout_seconds = Math.min(config.timeout_seconds, CHECK_SECONDS);
  const connection = connectEndpoint({ ...config, timeout_seconds }, env);

  async function list(url: string): Promise<Listing | ModelFault> {
    try {
      return await connection.server(url).models();
    } catch (error) {
      if (error instanceof ModelFault) return error;
      throw error;
    }
  }

  try {
    return await Promise.all(config.urls.map(async (url) => ({ url, answer: await list(url) })));
  } finally {
    await connection.close();
  }
}

export function cureFor(fault: ModelFault, config: EndpointConfig): string {
  if (fault.reason.code === 'bad_key' && !config.key_env) {
    return "Name the key's variable as the endpoint's key_env in murmur.yaml (for openai/: set OPENAI_API_KEY).";
  }
  if (fault.reason.code === 'no_such_model') {
    return 'Check the address, which for an OpenAI-compatible server usually ends in /v1; if the server lists no models, set check_models: false.';
  }
  if (['untrusted_certificate', 'redirected'].includes(fault.reason.code)) return fault.reason.cure;
  if (fault.kind !== 'passing') return `${fault.reason.cure} ${UNLISTED}`;
  if (fault.reason.code === 'malformed_reply') return UNLISTED;

  return config.api === 'ollama'
    ? 'Start it with "ollama serve", or set OLLAMA_HOST or the endpoint\'s urls.'
    : "Start the server, or set OPENAI_BASE_URL or the endpoint's urls.";
}

/** Refuses a sweep whose models cannot answer, and returns what its user should be warned of. */
export async function preflight(
  { endpoints, env }: Setup,
  needs: ModelNeed[],
  { isNew = false } = {},
): Promise<string[]> {
  const problems: Problem[] = [];
  const warnings = new Set<string>();

  for (const [name, config] of endpoints) {
    const wanted = needs.filter(
      ({ model, calls }) => calls > 0 && splitModelName(model).endpoint === name,
    );
    const settings = wanted.flatMap((need) => need.settings);
    if (wanted.length === 0) continue;

    /** A stored sweep has begun on such an API, and goes on as it was asked. */
    function refuseIfNew(message: string): void {
      if (isNew) problems.push({ path: wanted[0]?.path, message });
      warnings.add(message);
    }
    if (config.api === 'openai' && config.urls.some(isAnthropic)) refuseIfNew(lesserApi(name));
    if (!config.check_models) continue;

    const answers = await listModels(config, env);
    const faults = answers
      .map(({ answer }) => answer)
      .filter((answer) => answer instanceof ModelFault);
    // One replica that is away is no reason to refuse, and neither is a busy one.
    const away = faults.filter(({ reason }) => reason.code !== 'rate_limited');
    const fault =
      away.length === answers.length ? away[0] : away.find(({ kind }) => kind !== 'passing');
    if (fault) {
      const message = `${wanted[0]?.model} cannot be used: ${messageOf(fault)}. ${cureFor(fault, config)}`;
      problems.push({ path: wanted[0]?.path, message });
      continue;
    }

    if (answers.some(({ answer }) => !(answer instanceof ModelFault) && answer.truncatesSilently)) {
      refuseIfNew(silentCut(name));
      if (settings.some(({ model }) => model.server_defaults === false))
        warnings.add(ownSampling(name));
      problems.push(...settings.flatMap(ignoredByOllamaV1));
    }

    for (const { path, model: full } of wanted) {
      const { model } = splitModelName(full);

      for (const { url, answer } of answers) {
        if (answer instanceof ModelFault) continue;
        if (answer.names.some((listed) => isListedAs(model, listed))) continue;

        const pull = config.api === 'ollama' ? `run "ollama pull ${model}", or ` : '';
        const cure =
          answer.names.length > 0 ? suggest(model, answer.names) : 'load any model there';
        const hint = config.api !== 'ollama' && !cure.endsWith('?') ? `. ${UNLISTED}` : '';
        problems.push({ path, message: `${url} has no model "${model}"; ${pull}${cure}${hint}` });
        break;
      }
    }
  }

  if (problems.length > 0) throw new InputError(problems);
  return [...warnings];
}

const isAnthropic = (url: string): boolean => new URL(url).hostname === 'api.anthropic.com';

function lesserApi(endpoint: string): string {
  return `Endpoint "${endpoint}" is Anthropic's OpenAI-compatible API, which ignores schemas, caps the temperature at 1 and has no cache. Give new sweeps its own API (anthropic/NAME).`;
}

function ownSampling(endpoint: string): string {
  return `Endpoint "${endpoint}" is Ollama's /v1, which samples with its own top_k, min_p and repetition penalty, whatever server_defaults says.`;
}

function silentCut(endpoint: string): string {
  return (
    `Endpoint "${endpoint}" is Ollama's /v1, which silently cuts a prompt that outgrows its context. ` +
    "Use Ollama's own API (ollama/NAME), which refuses such a prompt."
  );
}
