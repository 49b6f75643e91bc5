import type { IncomingHttpHeaders } from 'node:http';
import type { Cause } from '../../core/events/cause.js';
import type { FaultKind } from '../../core/study/fault.js';
import { isRecord } from '../../core/values/is-record.js';
import { excerpt } from '../../core/values/text.js';

export class ModelFault extends Error {
  override readonly name = 'ModelFault';

  constructor(
    readonly kind: FaultKind,
    readonly reason: Cause,
    /** How long the server asked to be left alone, in milliseconds. */
    readonly retryAfter = 0,
    /** The answer does not tell a fault of this prompt from one that every prompt would meet. */
    readonly isAmbiguous = false,
  ) {
    super(reason.cause);
  }
}

const CHECK_SERVER = 'Check the model server, then resume the sweep.';

export function passing(code: string, cause: string, retryAfter = 0): ModelFault {
  return new ModelFault('passing', { code, cause, cure: CHECK_SERVER }, retryAfter);
}

export function unreachable(host: string, code: string | undefined, message: string): ModelFault {
  if (/SELF_SIGNED|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|CERT_UNTRUSTED/.test(code ?? '')) {
    return new ModelFault('lasting', {
      code: 'untrusted_certificate',
      cause: `${host} has a certificate that is not trusted here (${code})`,
      cure: "Set the endpoint's ca_file, or NODE_EXTRA_CA_CERTS, to its CA's certificate, and start Murmur again.",
    });
  }
  const why = /proxy/i.test(message) ? message : (code ?? message);
  return passing('unreachable', `${host} cannot be reached (${why})`);
}

export function contextExceeded(cause: string): ModelFault {
  return new ModelFault('episode', {
    code: 'context_exceeded',
    cause: `the prompt does not fit the model's context: ${cause}`,
    cure:
      "Give the model a longer context (Ollama: the endpoint's context_tokens in murmur.yaml; vLLM: " +
      '--max-model-len; llama.cpp: --ctx-size) and resume, or run a sweep with fewer rounds, agents or max_tokens.',
  });
}

export function promptRefused(cause: string): ModelFault {
  return new ModelFault('episode', {
    code: 'prompt_refused',
    cause,
    cure: 'The server refuses this prompt and takes others. Give up on the episode, or use another model.',
  });
}

interface Rule {
  kind: FaultKind;
  code: string;
  applies(status: number, body: string): boolean;
  cure: string;
}

/** A process keeps the environment that it started with, so a new key takes a restart. */
function badKey(cause: string, variable: string | undefined): Cause {
  const where = variable ?? "a variable, name that as the endpoint's key_env in murmur.yaml";
  return {
    code: 'bad_key',
    cause,
    cure:
      `Set a valid key in ${where}, and restart what makes the calls: "murmur ui" or any other command ` +
      "that has the folder open, or a cluster's API and workers. Then resume the sweep.",
  };
}

export const TOOLS_CURE =
  'Start the server so that it takes this model’s tool calls (vLLM: --enable-auto-tool-choice and --tool-call-parser; ' +
  'llama.cpp: --jinja, with a template that has tools) and resume, or run it under a new name with "tools: text" on the model.';

const RULES: Rule[] = [
  {
    kind: 'lasting',
    code: 'tools_refused',
    applies: (_, body) => /does not support tools|tool-call-parser|tools param requires/.test(body),
    cure: TOOLS_CURE,
  },
  {
    kind: 'lasting',
    code: 'no_credit',
    applies: (status, body) =>
      status === 402 || /insufficient_quota|credit.balance|(spend|usage)_limit_exceeded/.test(body),
    cure: "Add credit or raise the account's spending limit, then resume the sweep.",
  },
  {
    kind: 'lasting',
    code: 'no_such_model',
    applies: (status) => status === 404,
    cure: "Check the endpoint's address, and load the model there (Ollama: ollama pull); then resume.",
  },
  {
    kind: 'lasting',
    code: 'model_cannot_run',
    applies: (status, body) =>
      status === 500 && /requires more system memory|JSON schema|grammar/i.test(body),
    cure: 'Use a smaller model or context, or a server that has more memory and takes the schema.',
  },
  {
    kind: 'episode',
    code: 'request_too_large',
    applies: (status, body) => status === 429 && /request too large/i.test(body),
    cure: "One request is more than the account's tokens per minute. Raise that limit and resume, or run a sweep with shorter prompts or a lower max_tokens.",
  },
  {
    kind: 'episode',
    code: 'batch_exceeded',
    applies: (_, body) => /input.{0,30} is too large/i.test(body),
    cure: "Start the server with a batch as large as the model's window (llama.cpp: --batch-size and --ubatch-size), then resume.",
  },
  {
    // The adapter turns this one into a reply that was cut.
    kind: 'episode',
    code: 'output_limit',
    applies: (status, body) => status === 400 && /output limit was reached/i.test(body),
    cure: "Raise the model's max_tokens.",
  },
];

const TOO_LONG =
  /context[_ ]?(length|size|window)|maximum (model|allowed|input|prompt) length|max_model_len|(prompt|input) (is )?too (long|large)|exceeds the maximum number of tokens/i;
const FILTERED = /content[_ ]?(filter|policy|management)|invalid_prompt|flagged|moderation/i;

const SETTING_CURES: [named: RegExp, cure: string][] = [
  [/temperature/, 'Set temperature: null on that model, which then is sent none'],
  [
    /reasoning_effort|chat_template_kwargs|\bthink/,
    "Change that model's think: hosted APIs take a level, and vLLM and llama.cpp true or false",
  ],
  [/top_[kp]|\bstop\b|max_(completion_)?tokens/, 'Change or remove that setting of the model'],
];

function retryAfterOf(headers: IncomingHttpHeaders): number {
  const header = headers['retry-after'] ?? '';
  const waits = [
    Number(headers['retry-after-ms'] ?? NaN),
    Number(header || NaN) * 1000,
    Date.parse(header) - Date.now(),
  ];
  return Math.max(0, waits.find(Number.isFinite) ?? 0);
}

/** The HTTP status that an error inside a successful response stands for. */
export function statusIn(error: unknown): number {
  const given = isRecord(error) ? [error.code, error.status, error.status_code].map(Number) : [];
  const status = given.find((code) => code >= 400 && code < 600);
  if (status) return status;

  const text = JSON.stringify(error);
  if (/rate.?limit|resource.exhausted|too many requests/i.test(text)) return 429;
  if (/api.key|authenticat|unauthori[sz]ed/i.test(text)) return 401;
  return /invalid.request|bad.?request/i.test(text) || FILTERED.test(text) ? 400 : 500;
}

/** What an HTTP answer other than success means. `body` must hold no key. */
export function faultOf(
  host: string,
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
  keyVariable?: string,
): ModelFault {
  const cause = `${host} answered ${status}: ${excerpt(body, 500)}`;

  const rule = RULES.find(({ applies }) => applies(status, body));
  if (rule?.code !== 'no_credit' && (status === 401 || /API_KEY_INVALID/.test(body))) {
    return new ModelFault('lasting', badKey(cause, keyVariable));
  }
  if (rule) return new ModelFault(rule.kind, { code: rule.code, cause, cure: rule.cure });

  if (status === 429) return passing('rate_limited', cause, retryAfterOf(headers));
  if (status === 413 || TOO_LONG.test(body)) return contextExceeded(cause);
  if (status >= 500 || status === 408 || status === 409) {
    return passing('server_error', cause, retryAfterOf(headers));
  }
  if (FILTERED.test(body)) return promptRefused(cause);
  if (status === 403) {
    return new ModelFault('lasting', badKey(cause, keyVariable), 0, true);
  }

  const [, setting] = SETTING_CURES.find(([named]) => named.test(body)) ?? [];
  const cure = setting
    ? `${setting}, and run the sweep under a new name.`
    : "The server refuses every prompt. Check the endpoint's address and key, and the model's settings against the server's message. " +
      "If it takes no field beyond OpenAI's, run the sweep under a new name with server_defaults: true on the model; omit leaves out more.";
  return new ModelFault('lasting', { code: 'request_refused', cause, cure }, 0, true);
}
