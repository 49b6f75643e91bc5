import { rm } from 'node:fs/promises';
import type { Running } from './launch.js';

/** A server with its own data folder and ports, which stay the same across restarts. */
export interface Service {
  /** The variables that point Murmur at it. */
  env: Record<string, string>;
  /** Resolves once it takes requests. Does nothing if it is running. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** As `kill -9`. */
  kill(): Promise<void>;
  /** Kills it and deletes its data. */
  wipe(): Promise<void>;
}

export interface ServiceOptions {
  /** Demand TLS of clients, and SASL too for Kafka. `env` then has what they need. */
  secure?: boolean;
  /** Demand a password of Kafka's clients, without TLS. Postgres always demands one. */
  password?: boolean;
  /** The address at which Kafka tells its clients to find it. Default: the one that it listens on. */
  advertised?: string;
  /** The port for clients, if it is free. Default: any free one. */
  preferredPort?: number;
}

export function createService(
  env: Service['env'],
  data: string,
  begin: () => Promise<Running>,
): Service {
  let running: Promise<Running> | undefined;

  async function end(how: 'stop' | 'kill'): Promise<void> {
    const server = await running?.catch(() => undefined);
    await server?.[how]();
    running = undefined;
  }

  return {
    env,
    async start() {
      running ??= begin().catch((error: unknown) => {
        running = undefined;
        throw error;
      });
      await running;
    },
    stop: () => end('stop'),
    kill: () => end('kill'),
    async wipe() {
      await end('kill');
      await rm(data, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
