import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { newSecret } from '../../services/setup/state.js';
import { createKafka } from '../stack/kafka.js';
import { launch, type Running } from '../stack/launch.js';
import { serve, SERVICES, type MurmurService } from '../stack/murmur-services.js';
import { environmentOf } from '../stack/outside-services.js';
import { createPostgres } from '../stack/postgres.js';
import { sourcePython } from '../stack/source-python.js';
import { createTemporal } from '../stack/temporal.js';
import type { Arena } from './arena.js';
import { inspectIn } from './inspect.js';
import { oneCell, recordedRounds, SLOTS, windowOf, type Workload } from './workload.js';

const mainIn = (checkout: string): string => resolve(checkout, 'dist/services/cli/main.js');

export const MAIN = mainIn('.');
/** The command of the release to compare with, if MURMUR_RELEASE names its built checkout. */
export const RELEASE = process.env.MURMUR_RELEASE && mainIn(process.env.MURMUR_RELEASE);

export interface Installation {
  main?: string;
  /** Whether each of the server's replicas is an endpoint of its own: `gpu0`, `gpu1` and so on. */
  apart?: boolean;
  /** On a cluster. */
  workers?: number;
}

/** A contender that is set up, with its services running, and has made no call yet. */
export interface Entrant {
  env: Record<string, string>;
  /** Starts the command that plays the episodes, or goes on with them. */
  start(): Promise<Running>;
  /** Kills the process that makes the calls, and returns the command that is to finish. */
  crash(running: Running): Promise<Running>;
}

export type Contender = (arena: Arena, workload: Workload) => Promise<Entrant>;

function entrant(
  { folder, defer }: Arena,
  command: [string, ...string[]],
  env: Record<string, string>,
): Entrant {
  async function start(): Promise<Running> {
    const log = join(folder, 'contender.log');
    const whole = { PATH: process.env.PATH, ...env };
    const running = await launch({
      name: command[0],
      command,
      env: whole,
      cwd: folder,
      log,
      isReady: () => true,
    });
    defer(running.kill);
    return running;
  }
  return { env, start, crash: (running) => running.kill().then(start) };
}

async function workloadArguments({ folder, urls }: Arena, workload: Workload): Promise<string[]> {
  const file = join(folder, 'rounds.json');
  await writeFile(file, JSON.stringify(await recordedRounds(workload.game)));
  return [urls[0], file, workload.episodes, SLOTS, windowOf(workload)].map(String);
}

export function bare(client: 'sdk' | 'undici'): Contender {
  return async (arena, workload) => {
    const program = resolve('dist/scripts/bench/bare-loop.js');
    const given = await workloadArguments(arena, workload);
    return entrant(arena, [process.execPath, program, client, ...given], {});
  };
}

export function inspect(mode: 'fast' | 'plain' | 'durable'): Contender {
  return async (arena, workload) => {
    const { python, env } = await inspectIn(arena.folder);
    const program = resolve('scripts/bench/inspect_task.py');
    return entrant(
      arena,
      [python, program, ...(await workloadArguments(arena, workload)), mode],
      env,
    );
  };
}

export async function embeddedOn(
  arena: Arena,
  sweep: object,
  { main = MAIN, apart }: Installation = {},
): Promise<Entrant> {
  const { folder, urls } = arena;
  const env = {
    MURMUR_CONFIG: join(folder, 'murmur.yaml'),
    MURMUR_HOME: join(folder, 'home'),
    XDG_STATE_HOME: join(folder, 'state'),
    ...('python' in sweep && (await sourcePython(folder))),
  };
  const endpoint = (urls: string[]): object => ({
    api: 'openai',
    urls,
    concurrency: SLOTS * urls.length,
  });
  const endpoints = apart
    ? Object.fromEntries(urls.map((url, at) => [`gpu${at}`, endpoint([url])]))
    : { gpu: endpoint(urls) };

  await writeFile(env.MURMUR_CONFIG, JSON.stringify({ endpoints }));
  await writeFile(join(folder, 'bench.json'), JSON.stringify(sweep));
  return entrant(arena, [process.execPath, main, 'run', 'bench.json'], env);
}

export async function clusterOn(
  arena: Arena,
  sweep: object,
  installation: Installation = {},
): Promise<Entrant> {
  const { main = MAIN, workers = 1 } = installation;
  const { folder, defer } = arena;
  const outside = [
    await createPostgres(join(folder, 'postgres')),
    await createKafka(join(folder, 'kafka')),
    await createTemporal(join(folder, 'temporal')),
  ];
  for (const service of outside) defer(service.kill);
  await Promise.all(outside.map((service) => service.start()));

  const env = {
    ...(await embeddedOn(arena, sweep, installation)).env,
    ...environmentOf(outside),
    MURMUR_TOKEN: newSecret(),
  };

  async function start(name: (typeof SERVICES)[number]): Promise<MurmurService> {
    const service = await serve(name, folder, env, { main });
    defer(service.kill);
    return service;
  }
  const [api, worker] = await Promise.all(SERVICES.map(start));
  for (let count = 1; count < workers; count++) await start('worker');

  return {
    ...entrant(arena, [process.execPath, main, 'run', 'bench.json'], {
      ...env,
      MURMUR_URL: api?.url ?? '',
    }),

    async crash(running) {
      await worker?.kill();
      await start('worker');
      return running;
    },
  };
}

export function embedded(main = MAIN): Contender {
  return (arena, workload) => embeddedOn(arena, oneCell(workload), { main });
}

export function cluster(main = MAIN): Contender {
  return (arena, workload) => clusterOn(arena, oneCell(workload), { main });
}
