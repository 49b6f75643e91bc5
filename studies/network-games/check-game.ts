import { range } from 'd3-array';
import { canonical } from '../../core/values/hash.js';
import { randomFrom } from '../../core/values/random.js';
import { checkStudy } from '../checks/check-study.js';
import type { Action, Game } from './game.js';
import { builtInGames } from './games/index.js';
import { openRulebook, type Rulebook } from './rulebook.js';
import { networkGames } from './study.js';

const MIXED_ROUNDS = 50;

function* problemsInRound(moves: Action[], { game, setup, actions }: Rulebook): Iterable<string> {
  const hidden = game.hidden?.(setup, randomFrom('hidden')) ?? {};
  const play = (made: Action[]) => game.play(made, setup, { hidden, random: randomFrom('play') });
  const given = [...moves];
  const { payoffs, summary } = play(given);
  const when = `for the actions ${moves.join(', ')}`;

  if (canonical(given) !== canonical(moves))
    yield 'play changed its list of actions; copy it first';
  if (payoffs.length !== moves.length || !payoffs.every(Number.isFinite)) {
    yield `play must give each agent a finite payoff, but gave ${payoffs.join(', ')} ${when}`;
  }
  if (!Number.isFinite(summary.value)) yield `the summary's value is ${summary.value} ${when}`;
  if (play(moves.toReversed()).summary.text !== summary.text) {
    yield `the summary must be anonymous, but it changes when agents swap places, ${when}`;
  }

  for (const [agent, action] of moves.entries()) {
    const payoff = game.hidesPayoffs ? null : (payoffs[agent] ?? null);
    const best = game.bestReply(
      { action, payoff, summary: summary.value },
      setup,
      randomFrom(agent),
    );
    if (!actions.includes(best)) yield `bestReply gave ${best}, which is not an action, ${when}`;
  }
}

function* problemsIn(rulebook: Rulebook): Iterable<string> {
  const { game, setup, actions } = rulebook;
  const random = randomFrom('moves');
  const seats = range(setup.agents);

  if (!/^[a-z][a-z0-9_]*$/.test(game.name)) yield 'name a game in lower-case letters, digits and _';
  if (!['aligned', 'misaligned'].includes(game.kind)) yield 'kind must be aligned or misaligned';
  if (/^\s*$|\b(undefined|NaN)\b/.test(game.rules(setup)))
    yield 'the rules are empty, or lack a value';

  const unanimous = actions.map((action) => seats.map(() => action));
  const mixed = range(MIXED_ROUNDS).map(() => seats.map(() => random.pick(actions)));
  for (const moves of [...unanimous, ...mixed]) yield* problemsInRound(moves, rulebook);
}

/** Tests a game's own rules, then the whole study with it. Throws an error that says what is wrong. */
export async function checkGame(
  game: Game,
  { agents = 5, settings = {} }: { agents?: number; settings?: Record<string, number> } = {},
): Promise<void> {
  const rulebook = openRulebook(game, agents, settings);
  const [problem] = problemsIn(rulebook);
  if (problem) throw new Error(`${game.name} fails its checks:\n- rules: ${problem}`);

  const cell = {
    game: game.name,
    agents,
    settings,
    rounds: 3,
    model: ['script/model', 'baseline/imitator'],
  };
  const study = networkGames(builtInGames.includes(game) ? [] : [game]);

  await checkStudy(study, {
    cells: [0, agents].map((links) => ({ ...cell, links })),
    seeds: [1, 2],
    script: ({ seed }) =>
      seed % 4 === 0
        ? 'No idea.'
        : JSON.stringify({ action: randomFrom(seed).pick(rulebook.actions) }),
  });
}
