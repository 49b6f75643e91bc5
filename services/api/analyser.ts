import { Worker } from 'node:worker_threads';
import { sum } from 'd3-array';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { InputError, type ErrorBody } from '../../core/input/errors.js';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import type { Power, PowerQuery } from '../../core/views/power.js';
import type { Context } from '../../engine/context.js';
import { planPower } from '../../engine/power/plan-power.js';
import { analyseSweeps, type Analyser, type Sweeps } from '../../engine/results/analyse.js';
import { cachedAnalyser } from '../../engine/results/cache.js';
import { isBuiltIn } from '../setup/plugins.js';
import { codeVersion } from './code-version.js';

/** Fewer episodes are analysed in less time than a thread takes to start. */
const THREAD_FROM_EPISODES = 200;

export type AnalysisJob = { sweeps: Sweeps } & (
  { options: Record<string, unknown>; size: EarlierSize } | { power: PowerQuery }
);
export type FromThread<Result> =
  { id: number; text: string; params?: unknown[] } | { result: Result } | ErrorBody;
export type ToThread = { id: number; rows: never[] };

/** The thread borrows this process's database, since an embedded folder opens only once. */
function inThread<Result>({ db, env, endpoints }: Context, job: AnalysisJob): Promise<Result> {
  const program = new URL('analysis-thread.js', import.meta.url);
  const thread = new Worker(program, { workerData: { job, endpoints }, env, execArgv: [] });

  return new Promise<Result>((resolve, reject) => {
    thread.on('error', reject);
    thread.on('exit', () => reject(new Error('the analysis ended without a result')));

    thread.on('message', (message: FromThread<Result>) => {
      if ('result' in message) return resolve(message.result);
      if ('error' in message) {
        return reject(
          message.problems ? new InputError(message.problems) : new Error(message.error),
        );
      }
      const { id, text, params } = message;
      db.query(text, params).then(
        (rows) => thread.postMessage({ id, rows } satisfies ToThread),
        reject,
      );
    });
  }).finally(() => thread.terminate());
}

/** Resampling can take minutes, and must not hold up requests, probes or an embedded sweep's calls. */
export function createAnalyser(context: Context): {
  analyse: Analyser;
  power(pilot: SweepRow, query: PowerQuery): Promise<Power>;
} {
  let latest: Promise<unknown> = Promise.resolve();

  function run<Result>(job: AnalysisJob, here: () => Promise<Result>): Promise<Result> {
    if (sum(job.sweeps, ({ completed }) => completed) < THREAD_FROM_EPISODES) return here();

    // One at a time, which bounds the memory.
    const result = latest.then(() => inThread<Result>(context, job));
    latest = result.catch(() => {});
    return result;
  }

  const analyse: Analyser = (sweeps, options, size) =>
    run({ sweeps, options, size }, () => analyseSweeps(context, sweeps, options, size));
  const version = codeVersion();

  return {
    // A plugin may import or read anything, so nothing tells that its code is still the same.
    analyse: cachedAnalyser(context, analyse, async (study) =>
      isBuiltIn(study) ? version() : undefined,
    ),
    power: (pilot, power) =>
      run({ sweeps: [pilot], power }, () => planPower(context, pilot, power)),
  };
}
