import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { parse } from 'yaml';
import { inArena, type Run } from './arena.js';
import {
  bare,
  cluster,
  clusterOn,
  embedded,
  embeddedOn,
  inspect,
  MAIN,
  RELEASE,
  type Contender,
} from './contenders.js';
import { costsOf, READING } from './costs.js';
import { longRepliesEmbedded, longRepliesOnCluster, manyCells } from './memory.js';
import { finish, play } from './play.js';
import { inPython, longGame, publicGoods } from './protocols.js';
import { reading } from './reading.js';
import { realCache } from './real-cache.js';
import { allHearAll, oneCallEpisodes, talk } from './size.js';
import { storedBytes } from './stored-bytes.js';
import { CALLS_PER_EPISODE, oneCell } from './workload.js';

/** By the name of its row, one run. */
export type Measure = Record<string, Run>;

let samePrompts: string | undefined;

/**
 * Plays the common workload, and checks at the server that it was the same as everyone's.
 * A release words the game by its own defaults, so only its calls are counted.
 */
function race(contender: Contender, episodes: number, latency: number, main = MAIN): Run {
  return inArena({ latency }, async (arena) => {
    const { stats, figures } = await play(arena, await contender(arena, episodes));

    const areSame = main !== MAIN || stats.prompts === (samePrompts ??= stats.prompts);
    if (!areSame || stats.calls !== episodes * CALLS_PER_EPISODE) {
      throw new Error(
        `a contender sent other prompts, or ${stats.calls} calls for ${episodes} episodes`,
      );
    }
    return latency > 0 ? { 'capacity %': 100 * stats.capacity, ...figures } : figures;
  });
}

function killedHalfway(contender: Contender): Run {
  const episodes = 8;

  return inArena({ latency: 50 }, async (arena) => {
    const entrant = await contender(arena, episodes);
    const running = await entrant.start();

    let ended = false;
    void running.exited.then(() => (ended = true));
    while (!ended && (await arena.stats()).calls < (episodes * CALLS_PER_EPISODE) / 2)
      await setTimeout(20);

    const { calls, repeats } = await finish(arena, ended ? running : await entrant.crash(running));
    return { 'distinct calls': calls - repeats, 'paid twice': repeats };
  });
}

const PAPER = parse(await readFile('examples/network-games.yaml', 'utf8'));

/** The paper's 90 cells. */
function design(seeds: number): object {
  return { ...PAPER, name: 'bench', seeds, params: { ...PAPER.params, model: 'gpu/bench' } };
}

function prefixCache(replicas: number): Run {
  const server = { replicas, latency: 5, cacheTokens: 400_000, varied: true, watch: false };

  return inArena(server, async (arena) => {
    const { stats } = await play(arena, await embeddedOn(arena, design(2)));
    return {
      calls: stats.calls,
      'prompt tokens cached %': (100 * stats.cached) / stats.characters,
    };
  });
}

const GAMES = ['sum_guessing', 'stag_hunt', 'bandit', 'pgg', 'threshold_pgg', 'el_farol'];

/** On replies that differ, so that no call is shared, with what it stores and what these commands then cost. */
function stored(sweep: object, commands: Record<string, string> = {}): Run {
  return inArena({ varied: true, watch: false }, async (arena) => {
    const entrant = await embeddedOn(arena, sweep);
    const { stats, figures } = await play(arena, entrant);

    return {
      ...figures,
      ...(await costsOf(arena, entrant, commands)),
      'characters/prompt': stats.characters / stats.calls,
      'bytes/call': (await storedBytes(arena)) / stats.calls,
    };
  });
}

/** A cell for each of two endpoints, which are servers of the same speed. */
function twoEndpoints(enter: typeof embeddedOn): Run {
  const sweep = {
    name: 'bench',
    study: 'network-games',
    seeds: 96,
    params: { game: 'pgg', rounds: 5 },
    grid: { model: ['gpu0/bench', 'gpu1/bench'] },
  };
  return inArena({ replicas: 2, latency: 200, watch: false }, async (arena) => {
    const { stats, figures } = await play(arena, await enter(arena, sweep, { apart: true }));
    return { 'both at work %': 100 * stats.together, ...figures };
  });
}

/** The paper's design in paired cells, with episodes so short that 10,800 take minutes. */
function onThreeWorkers(seeds: number): Run {
  return inArena({ varied: true }, async (arena) => {
    const params = { model: 'gpu/bench', agents: 4, rounds: 2 };
    const grid = { game: GAMES, links: [4, 8, 12] };
    const sweep = { name: 'bench', study: 'network-games', seeds, params, grid };
    const { stats, figures } = await play(arena, await clusterOn(arena, sweep, { workers: 3 }));
    return { 'paid twice': stats.repeats, ...figures };
  });
}

/** A row for this version, and one for the release if there is one to compare with. */
function versions(mode: string, run: (main: string) => Run): Measure {
  return {
    [`Murmur, ${mode}`]: run(MAIN),
    ...(RELEASE && { [`release, ${mode}`]: run(RELEASE) }),
  };
}

export const MEASURES: Record<string, Measure> = {
  instant: {
    'undici loop': race(bare('undici'), 120, 0),
    'SDK loop': race(bare('sdk'), 120, 0),
    ...versions('embedded', (main) => race(embedded(main), 120, 0, main)),
    ...versions('cluster', (main) => race(cluster(main), 120, 0, main)),
    Inspect: race(inspect('fast'), 12, 0),
  },
  capacity: {
    'SDK loop': race(bare('sdk'), 49, 200),
    ...versions('embedded', (main) => race(embedded(main), 49, 200, main)),
    ...versions('cluster', (main) => race(cluster(main), 49, 200, main)),
  },
  endpoints: {
    'Murmur, embedded': twoEndpoints(embeddedOn),
    'Murmur, cluster': twoEndpoints(clusterOn),
  },
  crash: {
    'Murmur, embedded': killedHalfway(embedded()),
    'Murmur, cluster': killedHalfway(cluster()),
    Inspect: killedHalfway(inspect('plain')),
    'Inspect, cache and checkpoints': killedHalfway(inspect('durable')),
  },
  cache: { '1 replica': prefixCache(1), '4 replicas': prefixCache(4) },
  'real-cache': {
    'prompts as they are': realCache(false),
    'each with its own start': realCache(true),
  },
  protocol: {
    'public goods, built in': stored(oneCell(60)),
    'public goods, as a protocol': stored(publicGoods(60)),
    'public goods, in Python': stored(inPython(60)),
  },
  crowd: {
    '1,000 agents': stored(inPython(1, 1000, 5)),
    '10,000 agents': stored(inPython(1, 10_000, 5)),
  },
  'long-protocol': {
    '300 rounds': stored(longGame(300)),
    '3,000 rounds': stored(longGame(3000)),
  },
  reading: { '10,800 episodes': reading(design(120)) },
  'reading-short': { '2,160 episodes': reading(design(24)) },
  'long-replies': { embedded: longRepliesEmbedded, cluster: longRepliesOnCluster },
  talk: { 'as a protocol': talk('protocol'), 'in Python': talk('python') },
  'all-hear-all': { '1,000 agents': allHearAll },
  'one-call': { '10,000 episodes': oneCallEpisodes },
  'many-cells': { '5,000 cells': manyCells },
  'scale-cluster': {
    '1,080 episodes': onThreeWorkers(60),
    '10,800 episodes': onThreeWorkers(600),
  },
  'scale-embedded': {
    '1,080 episodes': stored(design(12), READING),
    '10,800 episodes': stored(design(120), READING),
  },
};
