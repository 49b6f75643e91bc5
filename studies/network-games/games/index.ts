import { InputError } from '../../../core/input/errors.js';
import type { Game } from '../game.js';
import { bandit } from './bandit.js';
import { elFarol } from './el-farol.js';
import { minority } from './minority.js';
import { pgg } from './pgg.js';
import { stagHunt } from './stag-hunt.js';
import { sumGuessing } from './sum-guessing.js';
import { thresholdPgg } from './threshold-pgg.js';

/** These games and their kinds are the paper's; the payoffs are ours. */
const papersGames: Game[] = [sumGuessing, stagHunt, bandit, pgg, thresholdPgg, elFarol];

/** Plugins could take these names before Murmur did, so a plugin's game replaces one of these. */
const furtherGames: Game[] = [minority];

export const builtInGames: Game[] = [...papersGames, ...furtherGames];

export function gamesWith(plugins: Game[]): Game[] {
  const games = [...papersGames, ...plugins];
  const twin = games.find((game, n) => games.findIndex(({ name }) => name === game.name) < n);
  if (twin) throw new InputError(`two games are named "${twin.name}"; rename the plugin's`);

  return [
    ...games,
    ...furtherGames.filter((game) => games.every(({ name }) => name !== game.name)),
  ];
}
