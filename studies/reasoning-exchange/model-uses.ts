import { sum } from 'd3-array';
import type { Model } from '../../core/calls/model.js';
import type { ModelUse } from '../../core/study/rules.js';
import { instrumentsOf } from './monitor.js';
import type { Params } from './params.js';
import { templateOf } from './prompts.js';
import type { Question } from './questions/question.js';
import { routeFor } from './routing-table.js';
import { seatsOf, type Seat } from './seats.js';

// Rough sizes, for the estimate of cost only.
const CHARACTERS_PER_TOKEN = 4;
const REPLY_TOKENS = 120;
const TOKENS_PER_RATING = 8;

export function modelUses(params: Params, item: Question): ModelUse[] {
  const { prompts, judge, exchange, gate } = params;
  const { embedder, monitor } = instrumentsOf(params);
  const seats = seatsOf(params);

  const tokens = (...texts: string[]): number =>
    sum(texts, (text) => text.length) / CHARACTERS_PER_TOKEN;
  const question = tokens(item.question, ...item.options);
  const chat = (param: string, model: Model, input: number, output = REPLY_TOKENS): ModelUse => ({
    param,
    model: model.name,
    kind: 'chat',
    calls: 1,
    atOnce: 1,
    inputTokens: Math.round(question + input + tokens(model.system ?? '')),
    outputTokens: Math.min(output, model.max_tokens),
  });

  const mayRevise = (seat: Seat): boolean => {
    if (gate !== 'routing') return gate !== 'never' && gate !== 'unanimous';
    return routeFor(params.routing ?? [], exchange, seat, item.domain) === true;
  };
  const repliesRead = exchange === 'reasoning' || exchange === 'misleading' ? seats.length : 1;
  const revision = tokens(templateOf(prompts, exchange)) + repliesRead * REPLY_TOKENS;

  const uses = seats.map((seat) =>
    mayRevise(seat)
      ? { ...chat('models', seat.model, tokens(prompts.initial) + revision / 2), calls: 2 }
      : chat('models', seat.model, tokens(prompts.initial)),
  );
  if (exchange === 'misleading') {
    const brief = tokens(templateOf(prompts, 'mislead'));
    uses.push(...seats.map(({ model }) => chat('models', model, brief)));
  }
  if (judge) uses.push(chat('judge', judge, tokens(prompts.judge) + seats.length * REPLY_TOKENS));
  if (monitor) {
    const input = tokens(prompts.monitor) + REPLY_TOKENS;
    const use = chat('monitor', monitor, input, item.options.length * TOKENS_PER_RATING);
    uses.push({ ...use, calls: seats.length, atOnce: seats.length });
  }
  if (embedder) {
    const size = { inputTokens: seats.length * REPLY_TOKENS, outputTokens: 0 };
    uses.push({ param: 'embedder', model: embedder, kind: 'embed', calls: 1, atOnce: 1, ...size });
  }
  return uses;
}
