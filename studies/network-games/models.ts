import { range, rollups, sort } from 'd3-array';
import { isBaseline, type Model } from '../../core/calls/model.js';
import type { ModelUse } from '../../core/study/rules.js';
import { canonical } from '../../core/values/hash.js';
import type { Params } from './params.js';
import type { GameEpisode } from './state.js';

/** Rough token counts of the default prompts. */
const TOKENS = { intro: 190, round: 35, sighting: 7, reply: 10, messages: 14, allowance: 55 };

/** A list of models is dealt to the agents in turn. */
function dealtTo({ model }: Params, agent: number): Model {
  const dealt = Array.isArray(model) ? model[agent % model.length] : model;
  if (!dealt) throw new Error('the list of models is empty');
  return dealt;
}

const seatings = new WeakMap<GameEpisode, Model[]>();

/** Each agent's model. */
export function playersOf(episode: GameEpisode): Model[] {
  const known = seatings.get(episode);
  if (known) return known;

  const { params, random } = episode;
  const dealt = range(params.agents).map((agent) => dealtTo(params, agent));
  // Sorted first, so that the order of the list has no say in who sits where.
  const players = params.shuffle_seats
    ? random('seats').shuffle(sort(dealt, (model) => canonical(model)))
    : dealt;
  seatings.set(episode, players);
  return players;
}

/** A model that manages is asked in every round but the first. */
function managing({ manager, agents, rounds, links, conversation }: Params): ModelUse[] {
  if (typeof manager !== 'object' || links === 0) return [];

  const asking = conversation ? TOKENS.messages + TOKENS.allowance : 0;
  const perRound = TOKENS.round + 2 * TOKENS.sighting * agents + asking;
  return [
    {
      param: 'manager',
      model: manager.name,
      kind: 'chat',
      calls: rounds - 1,
      atOnce: 1,
      inputTokens: Math.round(TOKENS.intro + (perRound * rounds) / 2),
      outputTokens: 2 * TOKENS.reply,
      ...(conversation && {
        conversation: { calls: rounds - 1, firstTokens: TOKENS.intro + perRound },
      }),
    },
  ];
}

export function models(params: Params): ModelUse[] {
  const { agents, rounds, links, placebo, summary, conversation } = params;
  const sightings = placebo ? agents - 1 : links / agents;
  const perRound =
    TOKENS.round + TOKENS.sighting * sightings + (conversation ? TOKENS.messages : 0);
  // The last summary is taken out of the next prompt, which then goes on from no earlier one.
  const isCached = conversation && summary !== 'last';
  const seats = rollups(
    range(agents),
    (seated) => seated.length,
    (agent) => dealtTo(params, agent).name,
  );

  const players = seats.map(([model, count]): ModelUse => {
    const atOnce = isBaseline(model) ? 0 : count;
    return {
      param: 'model',
      model,
      kind: 'chat',
      calls: atOnce * rounds,
      atOnce,
      inputTokens: Math.round(TOKENS.intro + (perRound * (rounds - 1)) / 2),
      outputTokens: TOKENS.reply,
      ...(isCached && { conversation: { calls: rounds, firstTokens: TOKENS.intro } }),
      note: model === 'baseline/lowest' ? 'A positive control: the effect is built in.' : undefined,
    };
  });
  return [...players, ...managing(params)];
}
