import type { ModelUse } from '../../core/study/rules.js';
import type { Params } from './params.js';
import type { Premise } from './read-premises.js';

const CHARACTERS_PER_TOKEN = 4;
/** The prompt asks for under 100 words. */
const TOKENS_PER_REPLY = 130;

function mostInterventions(params: Params): number {
  const { condition, rounds, patience, cooldown } = params;
  if (condition === 'random_dissent') return params.random_interventions;
  if (condition !== 'dissent') return 0;

  // The first can come in round patience + 1, and the last in the round before the end.
  const room = Math.floor((rounds - 2 - patience) / (cooldown + patience)) + 1;
  return Math.max(0, Math.min(params.max_interventions, room));
}

export function modelUses(params: Params, item: Premise): ModelUse[] {
  const { model, judge, embedder, agents, rounds, prompts } = params;
  const tokens = (...texts: string[]): number =>
    Math.round(texts.join('').length / CHARACTERS_PER_TOKEN);

  const reply = Math.min(model.max_tokens, TOKENS_PER_REPLY);
  const firstTokens = tokens(prompts.opening, item.question);
  const perRound = agents * reply + tokens(prompts.turn);
  const interventions = mostInterventions(params);

  return [
    {
      param: 'model',
      model: model.name,
      kind: 'chat',
      calls: agents * rounds,
      atOnce: agents,
      inputTokens: firstTokens + Math.round((perRound * (rounds - 1)) / 2),
      outputTokens: reply,
      conversation: { calls: rounds, firstTokens },
    },
    {
      param: 'judge',
      model: judge.name,
      kind: 'chat',
      calls: agents * (rounds + interventions),
      atOnce: interventions > 0 ? 2 * agents : agents,
      inputTokens: tokens(prompts.stance, item.premise, item.correction) + reply,
      outputTokens: 8,
    },
    {
      param: 'embedder',
      model: embedder,
      kind: 'embed',
      calls: rounds,
      atOnce: 1,
      inputTokens: agents * reply,
      outputTokens: 0,
    },
  ];
}
