import { setTimeout } from 'node:timers/promises';
import { range } from 'd3-array';
import { connect } from '../../services/client/connect.js';
import { inArena, type Arena } from './arena.js';
import { command } from './command.js';
import { clusterOn, embeddedOn, type Entrant } from './contenders.js';
import { peakMegabytesOf } from './meter.js';
import type { Figures } from './play.js';
import { CALLS_PER_EPISODE, oneCell } from './workload.js';

/** 2,000 replies of 200 KB. */
const LONG = { thinking: 200_000, varied: true, watch: false };
const SWEEP = oneCell(2000 / CALLS_PER_EPISODE);

const COMMANDS = [
  'run bench.json',
  'export bench calls --out calls.csv',
  'archive bench --out bench.gz',
  'import bench.gz --name copy',
  'rebuild bench',
  'verify bench',
  'report bench',
  'remove copy --yes',
];

async function peaksOf(arena: Arena, { env }: Entrant, commands: string[]): Promise<Figures> {
  const figures: Figures = {};
  for (const args of commands.map((line) => line.split(' ')))
    figures[`${args[0]} MB`] = (await command(arena, env, args)).megabytes;
  return figures;
}

export function longRepliesEmbedded(): Promise<Figures> {
  return inArena(LONG, async (arena) => peaksOf(arena, await embeddedOn(arena, SWEEP), COMMANDS));
}

/** After `republish` the relay and the projector have the whole log before them. */
export function longRepliesOnCluster(): Promise<Figures> {
  return inArena(LONG, async (arena) => {
    const entrant = await clusterOn(arena, SWEEP);
    const figures = await peaksOf(arena, entrant, ['run bench.json', 'republish bench']);

    const murmur = await connect(entrant.env);
    arena.defer(murmur.close);
    // Asking for the relay's peak fails if it has died meanwhile.
    while (peakMegabytesOf('relay') && (await murmur.status('bench')).lag.relay)
      await setTimeout(500);

    for (const service of ['api', 'worker', 'relay', 'projector'])
      figures[`${service} MB`] = peakMegabytesOf(service);
    return figures;
  });
}

/** As many cells as a sweep may have, of rule-based agents. Its figures would have 1,250 panels each. */
export function manyCells(): Promise<Figures> {
  const sweep = {
    name: 'bench',
    study: 'network-games',
    seeds: 2,
    params: { model: 'baseline/imitator', agents: 4, rounds: 3 },
    grid: {
      game: ['sum_guessing', 'stag_hunt', 'bandit', 'pgg', 'el_farol'],
      links: [0, 4, 8, 12],
      noise: range(250).map((step) => step / 1000),
    },
  };

  return inArena({}, async (arena) => {
    const { env } = await embeddedOn(arena, sweep);
    await command(arena, env, ['run', 'bench.json']);

    const { seconds, megabytes } = await command(arena, env, ['report', 'bench']);
    return { 'report s': seconds, 'report MB': megabytes };
  });
}
