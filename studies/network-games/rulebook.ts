import type { Action, Game, Setup } from './game.js';
import type { Params } from './params.js';
import type { GameEpisode } from './state.js';

/** A game at one cell's size and settings. Nothing in it is secret. */
export interface Rulebook {
  game: Game;
  setup: Setup<object>;
  actions: readonly Action[];
  /** Present when the actions are numbers. */
  range?: { min: number; max: number };
  /** The actions are amounts, so that their mean has a meaning. */
  ordered: boolean;
}

export type RulebookOf = (params: Params) => Rulebook;

export function openRulebook(game: Game, agents: number, settings: object): Rulebook {
  const setup = { ...game.settings?.parse(settings), agents };
  const actions = game.actions(setup);
  const [min] = actions;

  if (actions.length < 2 || new Set(actions).size < actions.length) {
    throw new Error(`${game.name} needs two or more actions, all different`);
  }
  if (actions.every((action) => typeof action === 'string')) {
    return { game, setup, actions, ordered: false };
  }
  if (typeof min !== 'number' || actions.some((action, n) => action !== Math.floor(min) + n)) {
    throw new Error(`${game.name}'s actions must be words, or consecutive whole numbers`);
  }
  const range = { min, max: min + actions.length - 1 };
  return { game, setup, actions, range, ordered: !game.unordered };
}

/** The actions in the order that an episode's prompts name them. Numbers keep theirs. */
export function shownActions(
  { actions, range }: Rulebook,
  { params, seed }: Pick<GameEpisode, 'params' | 'seed'>,
): readonly Action[] {
  if (range || !params.rotate_options) return actions;

  // A rotation balances a few consecutive seeds exactly, which a shuffle would not.
  const first = (seed + actions.length - 1) % actions.length;
  return [...actions.slice(first), ...actions.slice(0, first)];
}

export function rulebooks(games: Game[]): RulebookOf {
  const opened = new WeakMap<Params, Rulebook>();

  return (params) => {
    const game = games.find(({ name }) => name === params.game);
    if (!game) throw new Error(`no game "${params.game}" is loaded; add its plugin to murmur.yaml`);

    const rulebook = opened.get(params) ?? openRulebook(game, params.agents, params.settings);
    opened.set(params, rulebook);
    return rulebook;
  };
}
