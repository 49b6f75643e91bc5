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

export function silent(host: string, seconds: number): ModelFault {
  return new ModelFault('passing', {
    code: 'timeout',
    cause: `${host} was silent for ${seconds} s`,
    cure: "If the server is only slow, raise the endpoint's timeout_seconds or lower its concurrency in murmur.yaml, and start Murmur again. Then resume the sweep.",
  });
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

const DOES_NOT_FIT = "the prompt does not fit the model's context: ";

export function contextExceeded(cause: string): ModelFault {
  return new ModelFault('episode', {
    code: 'context_exceeded',
    cause: DOES_NOT_FIT + cause,
    cure:
      "Give the model a longer context (Ollama: the endpoint's context_tokens in murmur.yaml; vLLM: " +
      '--max-model-len; llama.cpp: --ctx-size) and resume, or run a sweep with fewer rounds, agents or max_tokens.',
  });
}

/** How servers state the most that a context or a reply holds. */
const MOST_TOKENS =
  /(?:context (?:length|size|window)(?: is| of)? \(?|max_model_len[=\w]*?=|less than or equal to `?|supports at most |max_tokens: \d+ > )(\d+)/i;

/** A cap that leaves room for no prompt would fail every episode, so it pauses the sweep. */
export function blamingCap(fault: ModelFault, cap: number): ModelFault {
  const { code, cause } = fault.reason;
  const isOfCap = code === 'request_refused' && /max_(completion_|output_)?tokens/.test(cause);
  const most = Number(MOST_TOKENS.exec(cause)?.[1]);
  if (!(most <= cap && (isOfCap || code === 'context_exceeded'))) return fault;

  return new ModelFault('lasting', {
    code: 'max_tokens_too_high',
    cause: `max_tokens is ${cap}, and the model's context has room for ${most} at most: ${cause.replace(DOES_NOT_FIT, '')}`,
    cure: 'Give the model a longer context and resume, or lower its max_tokens and run the sweep under a new name.',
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

/** How chat templates and APIs refuse a system message, or two messages of one role. */
export const ROLES =
  /system (role|message|prompt)s? (is |are )?not (supported|allowed)|not support (the |a )?'?system|roles must alternate|system message must be (at the beginning|the first)|(only|at most) one system|multiple system|only user.{0,30} roles are supported|developer instruction is not enabled/i;

export const NO_PROVIDER = /No (endpoints found|allowed providers)/i;

/** How llama.cpp, Ollama and Groq say that they cannot parse a generation. Groq's was cut, unless its JSON ends. */
const UNPARSED =
  /model produced output that does not match|Failed to parse input at pos|error parsing tool call|tool_use_failed|"failed_generation": ?".*\}(\\n)*"/;

const RULES: Rule[] = [
  // These two become replies. They come first, since their bodies quote the model, which may say anything.
  {
    kind: 'episode',
    code: 'generation_failed',
    applies: (_, body) => UNPARSED.test(body),
    cure: 'Use another model.',
  },
  {
    kind: 'episode',
    code: 'output_limit',
    applies: (status, body) =>
      status === 400 && /output limit was reached|json_validate_failed/i.test(body),
    cure: "Raise the model's max_tokens.",
  },
  {
    kind: 'lasting',
    code: 'roles_refused',
    applies: (_, body) => ROLES.test(body),
    cure: 'If the model has no system role, set system_role: false on it, which puts that text into the user’s turn. Run the sweep under a new name.',
  },
  {
    kind: 'lasting',
    code: 'no_provider',
    applies: (status, body) => status === 404 && NO_PROVIDER.test(body),
    cure: "If the sweep's provider is away, resume later. If none takes the model's settings, change them or name one with extra: { provider: { order: [NAME] } }, under a new name.",
  },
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
];

const TOO_LONG =
  /context[_ ]?(length|size|window)|maximum (model|allowed|input|prompt) length|max_model_len|(prompt|input) (is )?too (long|large)|exceeds the maximum number of tokens/i;
const FILTERED =
  /content[_ ]?(filter|policy|management)|bio_policy|invalid_prompt|flagged|moderation/i;

const SETTING_CURES: [named: RegExp, cure: string][] = [
  [/budget_tokens/, "Raise that model's max_tokens above the budget of its think, or lower think"],
  [/temperature/, 'Set temperature: null on that model, which then is sent none'],
  [
    /reasoning.effort|chat_template_kwargs|\bthink/,
    "Change or remove that model's think, which the server does not take for it",
  ],
  [
    /top_[kp]|\bstop\b|max_(completion_|output_)?tokens/,
    'Change or remove that setting of the model',
  ],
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

/** What an HTTP answer other than success means. `body` and the location must hold no key. */
export function faultOf(
  host: string,
  status: number,
  headers: IncomingHttpHeaders,
  body: string,
  keyVariable?: string,
): ModelFault {
  const cause = `${host} answered ${status}: ${excerpt(body, 500)}`;

  // Following it would hand the key and the prompts to an address that nobody named.
  if (status < 400) {
    return new ModelFault('lasting', {
      code: 'redirected',
      cause: `${host} answered ${status}, a redirect to ${excerpt(String(headers.location ?? 'no address'))}`,
      cure: "If that address is the server's, put it in the endpoint's urls, and start Murmur again. Then resume the sweep.",
    });
  }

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
