import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { KafkaSettings } from '../../adapters/kafka/client.js';
import { InputError, messageOf } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import { pythonSettingsSchema, type PythonSettings } from '../../core/python/settings.js';
import { timingOf } from '../../engine/timing.js';
import type { TemporalSettings } from '../../workflows/runner.js';

const optional = z.string().optional();
const flag = z.stringbool().default(false);
const whole = (min: number, max: number): z.ZodType<number> =>
  z
    .string()
    .regex(/^-?\d+$/, 'must be a whole number')
    .transform(Number)
    .pipe(z.int().min(min).max(max));

/** An empty variable counts as one that is not set. */
function read<Shape extends z.ZodRawShape>(
  env: NodeJS.ProcessEnv,
  shape: Shape,
): z.infer<z.ZodObject<Shape>> {
  const given = Object.keys(shape).map((name) => [name, env[name]?.trim() || undefined]);
  return parseInput(z.object(shape), Object.fromEntries(given));
}

function pem(env: NodeJS.ProcessEnv, variable: string): Buffer | undefined {
  const path = env[variable];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new InputError(`${variable}: ${messageOf(error)}`);
  }
}

export function databaseUrl(env: NodeJS.ProcessEnv): string {
  const DATABASE_URL = z.string().regex(/^postgres(ql)?:\/\//, 'must start with postgres://');
  return read(env, { DATABASE_URL }).DATABASE_URL;
}

export function poolSize(env: NodeJS.ProcessEnv): number | undefined {
  return read(env, { DATABASE_POOL_SIZE: whole(4, 1000).optional() }).DATABASE_POOL_SIZE;
}

export interface ServiceSettings {
  host: string;
  port: number;
  graceMs: number;
}

export function serviceSettings(env: NodeJS.ProcessEnv, defaultPort: number): ServiceSettings {
  const { MURMUR_HOST, MURMUR_PORT, MURMUR_GRACE_SECONDS } = read(env, {
    MURMUR_HOST: z.string().default('127.0.0.1'),
    MURMUR_PORT: whole(0, 65_535).default(defaultPort),
    MURMUR_GRACE_SECONDS: whole(0, 86_400).default(60),
  });
  return { host: MURMUR_HOST, port: MURMUR_PORT, graceMs: MURMUR_GRACE_SECONDS * 1000 };
}

export function engineSettings(env: NodeJS.ProcessEnv): { leaseMs: number; activityMs: number } {
  const { MURMUR_LEASE_SECONDS, MURMUR_ACTIVITY_SECONDS } = read(env, {
    MURMUR_LEASE_SECONDS: whole(1, 600).default(timingOf().lease / 1000),
    MURMUR_ACTIVITY_SECONDS: whole(0, 3600).default(5),
  });
  return { leaseMs: MURMUR_LEASE_SECONDS * 1000, activityMs: MURMUR_ACTIVITY_SECONDS * 1000 };
}

/** What stands in place of the same keys under `python` in murmur.yaml. */
export function pythonHosts(env: NodeJS.ProcessEnv): Partial<PythonSettings> {
  const { MURMUR_PYTHON_URLS: urls } = read(env, {
    MURMUR_PYTHON_URLS: z
      .string()
      .transform((list) => list.split(',').map((url) => url.trim()))
      .pipe(pythonSettingsSchema.shape.urls.unwrap())
      .optional(),
  });
  return urls ? { urls } : {};
}

export function logLevel(env: NodeJS.ProcessEnv, fallback: 'info' | 'warn'): string {
  const levels = z.enum(['debug', 'info', 'warn', 'error', 'silent']);
  return read(env, { LOG_LEVEL: levels.default(fallback) }).LOG_LEVEL;
}

export function kafkaSettings(env: NodeJS.ProcessEnv): KafkaSettings {
  const given = read(env, {
    KAFKA_BROKERS: z.string(),
    KAFKA_TOPIC: z.string().default('murmur.events'),
    KAFKA_PARTITIONS: whole(1, 10_000).default(6),
    KAFKA_REPLICATION: whole(-1, 100).default(-1),
    KAFKA_TLS: flag,
    KAFKA_SASL_MECHANISM: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512']))
      .optional(),
  });
  const [ca, cert, key] = ['CA', 'CERT', 'KEY'].map((part) => pem(env, `KAFKA_TLS_${part}`));

  const mechanism = given.KAFKA_SASL_MECHANISM;
  const login =
    mechanism && read(env, { KAFKA_SASL_USERNAME: z.string(), KAFKA_SASL_PASSWORD: z.string() });

  return {
    brokers: given.KAFKA_BROKERS.split(',').map((broker) => broker.trim()),
    topic: given.KAFKA_TOPIC,
    partitions: given.KAFKA_PARTITIONS,
    replication: given.KAFKA_REPLICATION,
    ssl: ca || cert ? { ca, cert, key } : given.KAFKA_TLS,
    sasl: mechanism &&
      login && {
        mechanism,
        username: login.KAFKA_SASL_USERNAME,
        password: login.KAFKA_SASL_PASSWORD,
      },
  };
}

export function temporalSettings(env: NodeJS.ProcessEnv): TemporalSettings {
  const given = read(env, {
    TEMPORAL_ADDRESS: z.string(),
    TEMPORAL_NAMESPACE: z.string().default('default'),
    TEMPORAL_TASK_QUEUE: z.string().default('murmur'),
    TEMPORAL_API_KEY: optional,
    TEMPORAL_TLS: flag,
  });
  const [ca, crt, key] = ['CA', 'CERT', 'KEY'].map((part) => pem(env, `TEMPORAL_TLS_${part}`));
  if (Boolean(crt) !== Boolean(key))
    throw new InputError('set both TEMPORAL_TLS_CERT and TEMPORAL_TLS_KEY, or neither');

  const secure = given.TEMPORAL_TLS || ca || crt || given.TEMPORAL_API_KEY;
  return {
    address: given.TEMPORAL_ADDRESS,
    namespace: given.TEMPORAL_NAMESPACE,
    taskQueue: given.TEMPORAL_TASK_QUEUE,
    apiKey: given.TEMPORAL_API_KEY,
    tls: secure
      ? { serverRootCACertificate: ca, clientCertPair: crt && key && { crt, key } }
      : false,
  };
}
