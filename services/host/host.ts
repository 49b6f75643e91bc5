import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { Database } from '../../adapters/postgres/database.js';
import type { Probe } from '../../engine/sweeps/doctor.js';
import type { ServiceSettings } from '../setup/environment.js';

/** What a cluster service is given. */
export interface Host extends ServiceSettings {
  env: NodeJS.ProcessEnv;
  db: Database;
  log: Logger;
  registry: Registry;
  /** Fires on SIGTERM or SIGINT. */
  stopping: AbortSignal;
  /** What has to answer for it to be ready. A service adds its own. */
  probes: Record<string, Probe>;
  /** Tries until it works, since a service may start before those that it needs. */
  persist<T>(what: string, attempt: () => Promise<T>): Promise<T>;
}
