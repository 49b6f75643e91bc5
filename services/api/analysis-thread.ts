import { parentPort, workerData } from 'node:worker_threads';
import { pino } from 'pino';
import type { Database } from '../../adapters/postgres/database.js';
import type { Endpoints } from '../../core/calls/endpoint.js';
import { createContext } from '../../engine/context.js';
import { planPower } from '../../engine/power/plan-power.js';
import { analyseSweeps } from '../../engine/results/analyse.js';
import { loadConfig } from '../setup/config.js';
import type { AnalysisJob, FromThread, ToThread } from './analyser.js';
import { bodyOf } from './errors.js';

const { job, endpoints }: { job: AnalysisJob; endpoints: Endpoints } = workerData;
const send = (message: FromThread<unknown>): void => parentPort?.postMessage(message);

const waiting = new Map<number, (rows: never[]) => void>();
let queries = 0;

parentPort?.on('message', ({ id, rows }: ToThread) => {
  waiting.get(id)?.(rows);
  waiting.delete(id);
});

// An analysis only reads, and only finished episodes, so it needs no transaction.
const db: Database = {
  query: (text, params) =>
    new Promise((resolve) => {
      waiting.set(++queries, resolve);
      send({ id: queries, text, params });
    }),
  transaction: (work) => work(db),
  script: () => Promise.reject(new Error('an analysis changes no table')),
  close: async () => {},
};

async function work(): Promise<void> {
  try {
    // The prices are those that the service started with, whatever the file says by now.
    const setup = { ...(await loadConfig(process.env)), endpoints };
    const context = createContext(setup, db, pino({ level: 'silent' }));
    const result = await ('power' in job
      ? planPower(context, job.sweeps[0], job.power)
      : analyseSweeps(context, job.sweeps, job.options, job.size));
    send({ result });
  } catch (error) {
    send(bodyOf(error));
  }
}

// Not awaited: Node 24 aborts the whole process if a thread is ended as its top-level await settles.
void work();
