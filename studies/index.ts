import type { z } from 'zod';
import { scoreStudy } from '../core/score/study.js';
import type { Study } from '../core/study/study.js';
import { falsePremise } from './false-premise/study.js';
import type { Game } from './network-games/game.js';
import { networkGames } from './network-games/study.js';
import { protocolStudy } from './protocol/study.js';
import { reasoningExchange } from './reasoning-exchange/study.js';

const registered = (games: Game[]) => [
  networkGames(games),
  falsePremise,
  reasoningExchange,
  protocolStudy,
  scoreStudy,
];

/** Every fact of a study that ships with Murmur. */
export type StudyFact = z.output<ReturnType<typeof registered>[number]['facts']>;

/** The studies that ship with Murmur. `games` are those that plugins add. */
export function builtInStudies(games: Game[] = []): Study[] {
  return registered(games);
}
