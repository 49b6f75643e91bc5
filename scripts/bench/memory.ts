import { setTimeout } from 'node:timers/promises';
import { range } from 'd3-array';
import { connect } from '../../services/client/connect.js';
import { SERVICES } from '../stack/murmur-services.js';
import { inArena } from './arena.js';
import { clusterOn, embeddedOn } from './contenders.js';
import { costsOf } from './costs.js';
import { peakMegabytesOf } from './meter.js';
import { callsIn, long, oneCell } from './workload.js';

/** 2,000 replies of 200 KB. */
const LONG = { thinking: 200_000, varied: true, watch: false };
const SWEEP = oneCell(long(2000 / callsIn(long(1))));

const run = 'run bench.json';
const report = 'report bench';

export const longRepliesEmbedded = inArena(LONG, async (arena) =>
  costsOf(arena, await embeddedOn(arena, SWEEP), {
    run,
    export: 'export bench calls --out calls.csv',
    archive: 'archive bench --out bench.gz',
    import: 'import bench.gz --name copy',
    rebuild: 'rebuild bench',
    verify: 'verify bench',
    report,
    remove: 'remove copy --yes',
  }),
);

/** After `republish` the relay and the projector have the whole log before them. */
export const longRepliesOnCluster = inArena(LONG, async (arena) => {
  const entrant = await clusterOn(arena, SWEEP);
  const figures = await costsOf(arena, entrant, { run, republish: 'republish bench' });

  const murmur = await connect(entrant.env);
  arena.defer(murmur.close);
  // Asking for the relay's peak fails if it has died meanwhile.
  while (peakMegabytesOf('relay') && (await murmur.status('bench')).lag.relay)
    await setTimeout(500);

  for (const service of SERVICES) figures[`${service} MB`] = peakMegabytesOf(service);
  return figures;
});

/** As many cells as a sweep may have, of rule-based agents. Its figures would have 1,250 panels each. */
export const manyCells = inArena({}, async (arena) => {
  const entrant = await embeddedOn(arena, {
    name: 'bench',
    study: 'network-games',
    seeds: 2,
    params: { model: 'baseline/imitator', agents: 4, rounds: 3 },
    grid: {
      game: ['sum_guessing', 'stag_hunt', 'bandit', 'pgg', 'el_farol'],
      links: [0, 4, 8, 12],
      noise: range(250).map((step) => step / 1000),
    },
  });
  return costsOf(arena, entrant, { run, report });
});
