import { defineStudy, type Study } from '../../core/study/study.js';
import { analyse, analysisTables, options } from './analysis/analyse.js';
import { promptsGrew } from './analysis/confounds.js';
import { checkRotation } from './check-rotation.js';
import { inert, withDefaults } from './defaults.js';
import { facts, type GameFact } from './facts.js';
import type { Game } from './game.js';
import { gamesWith } from './games/index.js';
import { models } from './models.js';
import { paramsFor, type Params } from './params.js';
import { playRound } from './round.js';
import { rulebooks } from './rulebook.js';
import { show } from './show.js';
import { evolve, initial } from './state.js';
import { tables } from './tables.js';
import { transcript } from './transcript.js';

function control({ links, topology, schedule, manager }: Params): Partial<Params> | null {
  if (manager) return { manager: undefined };
  if (links === 0 && topology === 'random' && schedule === 'constant') return null;
  return { links: 0, topology: 'random', schedule: 'constant' };
}

/** Repeated games in which only who observes whom varies (arXiv 2611.11714). */
export function networkGames(extraGames: Game[] = []): Study<unknown, null, unknown, GameFact> {
  const games = gamesWith(extraGames);
  const rulebookOf = rulebooks(games);

  return defineStudy({
    name: 'network-games',
    title: 'Information networks in repeated games',
    paper:
      '“Steering Emergent Behavior in Multi-Agent LLM Systems via Information Networks”, arXiv 2611.11714',
    version: 1,
    params: paramsFor(games),
    withDefaults,
    facts,
    models,
    check: async (design) => checkRotation(design, rulebookOf),

    initial,
    round: (state, context) => playRound(state, context, rulebookOf(state.episode.params)),
    evolve,
    done: ({ ended }) => ended,

    tables,
    measures: () => [
      { table: 'welfare', column: 'discounted_welfare', label: 'discounted welfare' },
    ],
    incomparable: ['game'],
    changeable: () => ({
      params: ['links', 'topology', 'schedule', 'manager', 'model', 'kappa', 'eta', 'noise'],
    }),
    control,
    inert: (params) => inert(params, rulebookOf),
    confound: promptsGrew,

    options,
    analyse: (data, chosen, unitOf) => analyse(data, chosen, unitOf, rulebookOf),
    analysisTables,
    show: (played, episode) => show(played, episode, rulebookOf(episode.params)),
    transcript,
  });
}
