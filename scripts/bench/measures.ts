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
import { callsIn, inOneMessage, long, oneCell, short, type Workload } from './workload.js';

/** By the name of its row, one run. */
export type Measure = Record<string, Run>;

/** By the game, a digest of its prompts as the first contender sent them. */
const prompts = new Map<string, string>();

/**
 * Plays the common workload, and checks at the server that it was the same as everyone's.
 * A release words the game by its own defaults, so only its calls are counted.
 */
function race(contender: Contender, workload: Workload, latency: number, main = MAIN): Run {
  return inArena({ latency }, async (arena) => {
    const { stats, figures } = await play(arena, await contender(arena, workload));

    const game = JSON.stringify(workload.game);
    if (main === MAIN && !prompts.has(game)) prompts.set(game, stats.prompts);
    if (
      (main === MAIN && stats.prompts !== prompts.get(game)) ||
      stats.calls !== callsIn(workload)
    ) {
      throw new Error(
        `a contender sent other prompts, or ${stats.calls} calls in place of ${callsIn(workload)}`,
      );
    }
    return latency > 0 ? { 'capacity %': 100 * stats.capacity, ...figures } : figures;
  });
}

function killedHalfway(contender: Contender): Run {
  const workload = long(8);

  return inArena({ latency: 50 }, async (arena) => {
    const entrant = await contender(arena, workload);
    const running = await entrant.start();

    let ended = false;
    void running.exited.then(() => (ended = true));
    while (!ended && (await arena.stats()).calls < callsIn(workload) / 2) await setTimeout(20);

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

function onThreeWorkers(episodes: number): Run {
  return inArena({}, async (arena) => {
    const entrant = await clusterOn(arena, oneCell(short(episodes)), { workers: 3 });
    const { stats, figures } = await play(arena, entrant);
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
    'undici loop': race(bare('undici'), long(120), 0),
    'SDK loop': race(bare('sdk'), long(120), 0),
    ...versions('embedded', (main) => race(embedded(main), long(120), 0, main)),
    ...(RELEASE && { 'one message, embedded': race(embedded(), inOneMessage(long(120)), 0) }),
    ...versions('cluster', (main) => race(cluster(main), long(120), 0, main)),
    Inspect: race(inspect('fast'), long(12), 0),
  },
  short: {
    'Murmur, embedded': race(embedded(), short(10_000), 0),
    'Murmur, cluster': race(cluster(), short(10_000), 0),
    Inspect: race(inspect('fast'), short(1000), 0),
  },
  capacity: {
    'SDK loop': race(bare('sdk'), long(49), 200),
    ...versions('embedded', (main) => race(embedded(main), long(49), 200, main)),
    ...versions('cluster', (main) => race(cluster(main), long(49), 200, main)),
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
    'public goods, built in': stored(oneCell(long(60))),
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
    '1,000 episodes': onThreeWorkers(1000),
    '100,000 episodes': onThreeWorkers(100_000),
  },
  'scale-embedded': {
    '1,080 episodes': stored(design(12), READING),
    '10,800 episodes': stored(design(120), READING),
  },
};
