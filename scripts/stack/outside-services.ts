import { join } from 'node:path';
import { makePassable } from './cache.js';
import { createKafka } from './kafka.js';
import { createOllama } from './ollama.js';
import { createPostgres } from './postgres.js';
import type { Service, ServiceOptions } from './service.js';
import { createTemporal } from './temporal.js';

const services = [
  { name: 'postgres', variable: 'DATABASE_URL', port: 7414, create: createPostgres },
  { name: 'kafka', variable: 'KAFKA_BROKERS', port: 7415, create: createKafka },
  { name: 'temporal', variable: 'TEMPORAL_ADDRESS', port: 7416, create: createTemporal },
  { name: 'ollama', variable: 'OLLAMA_HOST', port: 7417, create: createOllama },
];

/** The services that Murmur depends on and the environment does not name, installed but stopped. */
export async function outsideServices(
  folder: string,
  ports: 'usual' | 'any',
  options: ServiceOptions = {},
): Promise<Service[]> {
  await makePassable(folder);
  const created: Service[] = [];

  for (const { name, variable, port, create } of services) {
    if (process.env[variable]) continue;

    const preferredPort = ports === 'usual' ? port : undefined;
    created.push(await create(join(folder, name), { ...options, preferredPort }));
  }
  return created;
}

export function environmentOf(services: Service[]): Record<string, string> {
  return Object.fromEntries(services.flatMap(({ env }) => Object.entries(env)));
}
