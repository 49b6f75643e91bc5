import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { parse } from 'yaml';
import { inArena, type Arena } from './arena.js';
import { afterwards, storedBytes } from './afterwards.js';
import {
  bare,
  cluster,
  clusterOn,
  embedded,
  embeddedOn,
  inspect,
  type Contender,
  type Entrant,
} from './contenders.js';
import { longRepliesEmbedded, longRepliesOnCluster, manyCells } from './memory.js';
import { finish, play, type Figures } from './play.js';
import { longGame, publicGoods } from './protocols.js';
import { reading } from './reading.js';
import { realCache } from './real-cache.js';
import { CALLS_PER_EPISODE, oneCell } from './workload.js';

/** By the name of its row, one run. */
export type Measure = Record<string, () => Promise<Figures>>;

let samePrompts: string | undefined;

/** Plays the common workload, and checks at the server that it was the same as everyone's. */
function race(contender: Contender, episodes: number, latency: number): () => Promise<Figures> {
  return () =>
    inArena({ latency }, async (arena) => {
      const { stats, figures } = await play(arena, await contender(arena, episodes));

      samePrompts ??= stats.prompts;
      if (stats.prompts !== samePrompts || stats.calls !== episodes * CALLS_PER_EPISODE) {
        throw new Error(
          `a contender sent other prompts, or ${stats.calls} calls for ${episodes} episodes`,
        );
      }
      return latency > 0 ? { 'capacity %': 100 * stats.capacity, ...figures } : figures;
    });
}

function killedHalfway(contender: Contender): () => Promise<Figures> {
  const episodes = 8;

  return () =>
    inArena({ latency: 50 }, async (arena) => {
      const entrant = await contender(arena, episodes);
      const running = await entrant.start();

      let ended = false;
      void running.exited.then(() => (ended = true));
      while (!ended && (await arena.stats()).calls < (episodes * CALLS_PER_EPISODE) / 2)
        await setTimeout(20);

      const { calls, repeats } = await finish(
        arena,
        ended ? running : await entrant.crash(running),
      );
      return { 'distinct calls': calls - repeats, 'paid twice': repeats };
    });
}

/** The paper's 90 cells. */
async function design(seeds: number): Promise<object> {
  const sweep = parse(await readFile('examples/network-games.yaml', 'utf8'));
  return { ...sweep, name: 'bench', seeds, params: { ...sweep.params, model: 'gpu/bench' } };
}

function prefixCache(replicas: number): () => Promise<Figures> {
  return () =>
    inArena(
      { replicas, latency: 5, cacheTokens: 400_000, varied: true, watch: false },
      async (arena) => {
        const { stats } = await play(arena, await embeddedOn(arena, await design(2)));
        return {
          calls: stats.calls,
          'prompt tokens cached %': (100 * stats.cached) / stats.characters,
        };
      },
    );
}

function sized(
  enter: (arena: Arena, sweep: object) => Promise<Entrant>,
  sweep: () => Promise<object>,
): () => Promise<Figures> {
  return () =>
    inArena({ varied: true, watch: false }, async (arena) => {
      const entrant = await enter(arena, await sweep());
      const { stats, figures } = await play(arena, entrant);
      return { ...figures, ...(await afterwards(arena, entrant, stats.calls)) };
    });
}

/** Six cells, for a cluster on one small machine. */
const sixGames = (seeds: number) => async (): Promise<object> => {
  const game = ['sum_guessing', 'stag_hunt', 'bandit', 'pgg', 'threshold_pgg', 'el_farol'];
  return { ...(await design(seeds)), grid: { game, links: 40 } };
};

/** On replies that differ, so that no call is shared, and with what it stores. */
function stored(sweep: object): () => Promise<Figures> {
  return () =>
    inArena({ varied: true, watch: false }, async (arena) => {
      const entrant = await embeddedOn(arena, sweep);
      const { stats, figures } = await play(arena, entrant);
      const characters = stats.characters / stats.calls;
      const bytes = (await storedBytes(arena, entrant.env)) / stats.calls;
      return { ...figures, 'characters/prompt': characters, 'bytes/call': bytes };
    });
}

export const MEASURES: Record<string, Measure> = {
  instant: {
    'bare loop': race(bare, 120, 0),
    'Murmur, embedded': race(embedded, 120, 0),
    'Murmur, cluster': race(cluster, 72, 0),
    Inspect: race(inspect('fast'), 12, 0),
  },
  capacity: {
    'bare loop': race(bare, 49, 200),
    'Murmur, embedded': race(embedded, 49, 200),
    'Murmur, cluster': race(cluster, 49, 200),
  },
  crash: {
    'Murmur, embedded': killedHalfway(embedded),
    'Murmur, cluster': killedHalfway(cluster),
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
  },
  'long-protocol': {
    '300 rounds': stored(longGame(300)),
    '3,000 rounds': stored(longGame(3000)),
  },
  reading: { '10,800 episodes': reading(() => design(120)) },
  'reading-short': { '2,160 episodes': reading(() => design(24)) },
  'long-replies': { embedded: longRepliesEmbedded, cluster: longRepliesOnCluster },
  'many-cells': { '5,000 cells': manyCells },
  'scale-cluster': {
    '30 episodes': sized(clusterOn, sixGames(5)),
    '300 episodes': sized(clusterOn, sixGames(50)),
  },
  'scale-embedded': {
    '1,080 episodes': sized(embeddedOn, () => design(12)),
    '10,800 episodes': sized(embeddedOn, () => design(120)),
  },
};
