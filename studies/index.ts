import type { z } from 'zod';
import { NO_HOSTS, type Hosts } from '../core/python/hosts.js';
import { scoreStudy } from '../core/score/study.js';
import type { Study } from '../core/study/study.js';
import { falsePremise } from './false-premise/study.js';
import type { Game } from './network-games/game.js';
import { networkGames } from './network-games/study.js';
import { protocolStudy } from './protocol/study.js';
import { pythonStudy } from './python/study.js';
import { reasoningExchange } from './reasoning-exchange/study.js';

/** Plugins' games make the list again, and a study that takes none of them stays the same object. */
const pythonStudies = new WeakMap<Hosts, ReturnType<typeof pythonStudy>>();

function pythonOn(hosts: Hosts): ReturnType<typeof pythonStudy> {
  const study = pythonStudies.get(hosts) ?? pythonStudy(hosts);
  pythonStudies.set(hosts, study);
  return study;
}

const registered = (games: Game[], hosts: Hosts) => [
  networkGames(games),
  falsePremise,
  reasoningExchange,
  protocolStudy,
  pythonOn(hosts),
  scoreStudy,
];

/** Every fact of a study that ships with Murmur. */
export type StudyFact = z.output<ReturnType<typeof registered>[number]['facts']>;

/** The studies that ship with Murmur. `games` are those that plugins add. */
export function builtInStudies(games: Game[] = [], hosts = NO_HOSTS): Study[] {
  return registered(games, hosts);
}
