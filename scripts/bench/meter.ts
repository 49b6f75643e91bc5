import { readdirSync, readFileSync } from 'node:fs';
import { rollup, sum } from 'd3-array';

/** The unit of CPU time in /proc. */
const TICKS_PER_SECOND = 100;

/** A cluster's services, by their command lines. */
const SERVICES = {
  worker: /serve\0worker/,
  relay: /serve\0relay/,
  projector: /serve\0projector/,
  Temporal: /bin\/temporal\0/,
  Kafka: /bin\/java\0/,
  Postgres: /^postgres: |bin\/postgres\0/,
};

export interface Usage {
  cpuSeconds: number;
  /** The part of `cpuSeconds` that each running service took. */
  serviceSeconds: Record<string, number>;
  /** The largest sum of proportional set sizes, so that Postgres's shared memory counts once. */
  peakMegabytes: number;
  /** The most that any one process had resident, by the kernel's record at the last sample. */
  largestMegabytes: number;
}

/** Empty for a process that has ended meanwhile. */
function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** Every process that this one has started, and theirs, but for the model server. */
function measured(pid: number): number[] {
  if (procFile(pid, 'cmdline').includes('tests/load/server.js')) return [];

  let threads: string[] = [];
  try {
    threads = readdirSync(`/proc/${pid}/task`);
  } catch {
    return [];
  }
  const children = threads.flatMap((thread) => procFile(pid, `task/${thread}/children`).split(' '));
  return [pid, ...children.filter(Boolean).map(Number).flatMap(measured)].filter(
    (id) => id !== process.pid,
  );
}

/** Own time and that of ended children, or the latter alone. */
function ticksOf(pid: number, from: 'own' | 'children'): number {
  const fields = procFile(pid, 'stat').split(') ').at(-1)?.split(' ') ?? [];
  return sum(fields.slice(from === 'own' ? 11 : 13, 15), Number);
}

function ticks(): number {
  return (
    ticksOf(process.pid, 'children') + sum(measured(process.pid), (pid) => ticksOf(pid, 'own'))
  );
}

function ticksByService(): Map<string | undefined, number> {
  const serviceOf = (pid: number): string | undefined =>
    Object.entries(SERVICES).find(([, command]) => command.test(procFile(pid, 'cmdline')))?.[0];
  return rollup(
    measured(process.pid),
    (pids) => sum(pids, (pid) => ticksOf(pid, 'own')),
    serviceOf,
  );
}

const peakOf = (pid: number): number =>
  Number(/^VmHWM:\s+(\d+)/m.exec(procFile(pid, 'status'))?.[1] ?? 0) / 1024;

/** The most that the running service has ever had resident, by the kernel's own record. */
export function peakMegabytesOf(service: string): number {
  const pids = measured(process.pid).filter((pid) =>
    procFile(pid, 'cmdline').includes(`serve\0${service}`),
  );
  if (pids.length === 0) throw new Error(`the ${service} has ended`);
  return sum(pids, peakOf);
}

/** Measures from now until the function returned is called. */
export function startMeter(): () => Usage {
  const [before, servicesBefore] = [ticks(), ticksByService()];
  let [peak, largest] = [0, 0];

  const sampler = setInterval(() => {
    const sizes = measured(process.pid).map(
      (pid) => /^Pss: +(\d+)/m.exec(procFile(pid, 'smaps_rollup'))?.[1],
    );
    peak = Math.max(peak, sum(sizes, Number) / 1024);
    largest = Math.max(largest, ...measured(process.pid).map(peakOf));
  }, 1000);

  return () => {
    clearInterval(sampler);
    const services = [...ticksByService()].flatMap(([name, now]) =>
      name ? [[name, (now - (servicesBefore.get(name) ?? 0)) / TICKS_PER_SECOND] as const] : [],
    );
    return {
      cpuSeconds: (ticks() - before) / TICKS_PER_SECOND,
      serviceSeconds: Object.fromEntries(services.sort()),
      peakMegabytes: peak,
      largestMegabytes: largest,
    };
  };
}
