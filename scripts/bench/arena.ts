import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { makePassable } from '../stack/cache.js';
import { freePort } from '../stack/free-port.js';
import { launch } from '../stack/launch.js';
import { answers } from '../stack/murmur-services.js';
import { SLOTS } from './workload.js';

export interface ServerSettings {
  /** Milliseconds per call, ±50%; 0 answers at once. */
  latency?: number;
  replicas?: number;
  /** The size of each replica's simulated prefix cache. */
  cacheTokens?: number;
  /** Whether replies differ, as a real model's do. */
  varied?: boolean;
  /** How many characters of thought, which do not compress well, come before each answer. */
  thinking?: number;
  /** How many characters answer a question that has no schema. */
  speech?: number;
  /** Whether to remember requests, to find repeats. */
  watch?: boolean;
}

const statsSchema = z.object({
  calls: z.number(),
  repeats: z.number(),
  firstAt: z.number(),
  characters: z.number(),
  cached: z.number(),
  capacity: z.number(),
  /** The part of the time from the first call to the last reply in which every replica had work. */
  together: z.number(),
  /** A digest of the distinct prompts. */
  prompts: z.string(),
});
export type ServerStats = z.infer<typeof statsSchema>;

/** A fresh model server and an empty folder, for one run. */
export interface Arena {
  folder: string;
  urls: string[];
  stats(): Promise<ServerStats>;
  /** Runs when the arena is cleared away, last first. */
  defer(cleanUp: () => Promise<unknown>): void;
}

export type Figures = Record<string, number>;
/** Measures once. */
export type Run = () => Promise<Figures>;

export function inArena(settings: ServerSettings, work: (arena: Arena) => Promise<Figures>): Run {
  return () => runIn(settings, work);
}

async function runIn<T>(settings: ServerSettings, work: (arena: Arena) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'murmur-bench-'));
  await makePassable(folder);

  const ports = await Promise.all(Array.from({ length: settings.replicas ?? 1 }, () => freePort()));
  const statsUrl = `http://127.0.0.1:${ports.at(-1)}/stats`;
  const given = { ports, slots: SLOTS, latency: 0, cacheTokens: 0, watch: true, ...settings };

  const server = await launch({
    name: 'the model server',
    command: [process.execPath, resolve('tests/load/server.js'), JSON.stringify(given)],
    log: join(folder, 'server.log'),
    isReady: () => answers(statsUrl),
  });
  const deferred = [() => rm(folder, { recursive: true, force: true, maxRetries: 5 }), server.kill];

  try {
    return await work({
      folder,
      urls: ports.map((port) => `http://127.0.0.1:${port}/v1`),
      stats: async () => statsSchema.parse(await (await fetch(statsUrl)).json()),
      defer: (cleanUp) => deferred.push(async () => void (await cleanUp())),
    });
  } finally {
    for (const cleanUp of deferred.reverse()) await cleanUp();
  }
}
