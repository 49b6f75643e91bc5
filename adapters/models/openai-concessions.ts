import type { ChatRequest } from '../../core/calls/call.js';
import { canonical } from '../../core/values/hash.js';
import { SCHEMA, type Concession } from './concessions.js';
import { NO_PROVIDER } from './fault.js';
import { NEUTRAL, withoutBounds } from './openai-request.js';

/** A field that Murmur adds by itself, unless the sweep gives it. */
function own(field: string, named = new RegExp(field)): Concession {
  function applies(request: ChatRequest): boolean {
    const given: Record<string, unknown> = { ...request, ...request.extra };
    return given[field] === undefined;
  }
  return { field, named, applies, isNoted: true };
}

const schema: Concession = {
  ...SCHEMA,
  applies: ({ schema, extra }) => schema !== null && extra?.response_format === undefined,
};

/** Claude takes no `minimum`, and Gemini no enum of numbers. The readers check both anyway. */
const bounds: Concession = {
  ...SCHEMA,
  field: 'bounds',
  named: /\b(minimum|maximum|enum)\b/,
  applies: ({ schema }) => canonical(withoutBounds(schema)) !== canonical(schema),
};

const SWITCHES = ['thinking', 'reasoning', 'chat_template_kwargs', 'reasoning_effort'];

/** One switch for `think` always stays, and a level keeps the one that most servers read it from. */
function thinkSwitch(field: string): Concession {
  return {
    field,
    named: new RegExp(`\\b${field}\\b`),
    scope: ({ think }) => think,
    applies: ({ think, extra }, unsent) =>
      think !== undefined &&
      extra?.[field] === undefined &&
      !(field === 'reasoning_effort' && typeof think === 'string') &&
      SWITCHES.some((other) => other !== field && !unsent.includes(other)),
  };
}

export const CONCESSIONS: Concession[][] = [
  [{ field: 'stream', named: /\bstream(_options|ing)?\b/ }],
  // SGLang's off is -1.
  [{ field: 'top_k of 0', named: /top_k.*-1/ }, bounds],
  [
    ...[...Object.keys(NEUTRAL), 'top_p'].map((field) => own(field)),
    own('seed', /\bseed\b/),
    schema,
    { field: 'max_tokens', named: /use '?max_completion_tokens/i },
  ],
  ...SWITCHES.map((field) => [thinkSwitch(field)]),

  // OpenRouter does not say which field no provider takes, so the least needed go first.
  Object.keys(NEUTRAL).map((field) => own(field, NO_PROVIDER)),
  [own('top_p', NO_PROVIDER), own('seed', NO_PROVIDER)],
  [{ ...schema, named: NO_PROVIDER }],
];
