import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pythonSettingsSchema } from '../../core/python/settings.js';
import { run } from '../../scripts/stack/run.js';
import { loadConfig } from '../../services/setup/config.js';
import { kafkaSettings, pythonHosts } from '../../services/setup/environment.js';

describe('the compose file', () => {
  const config = (env, ...flags) =>
    run('docker-compose', ['--file=infra/compose.yaml', ...flags, 'config', '--format=json'], {
      env: { PATH: process.env.PATH, ...env },
    });

  test('holds the whole stack and publishes it on loopback only', async () => {
    const { services } = JSON.parse(await config({ MURMUR_TOKEN: 't', POSTGRES_PASSWORD: 'p' }));
    const ports = Object.values(services).flatMap((service) => service.ports ?? []);

    expect(Object.keys(services).sort().join(' ')).toBe(
      'api kafka ollama postgres projector relay temporal worker',
    );
    expect(ports.map((port) => port.host_ip)).toEqual(['127.0.0.1', '127.0.0.1']);
  });

  test('gives each of its services murmur.yaml', async () => {
    const { services } = JSON.parse(await config({ MURMUR_TOKEN: 't', POSTGRES_PASSWORD: 'p' }));

    for (const { volumes, environment } of [services.api, services.worker, services.projector]) {
      const onHost = environment.MURMUR_CONFIG.replace(volumes[0].target, volumes[0].source);
      expect((await loadConfig({ MURMUR_CONFIG: onHost })).plugins).toEqual([]);
    }
  });

  test('has a password on every listener of Kafka, which its services know', async () => {
    const { services } = JSON.parse(await config({ MURMUR_TOKEN: 't', POSTGRES_PASSWORD: 'p' }));
    const broker = services.kafka.environment;

    for (const listener of broker.KAFKA_LISTENERS.split(',')) {
      const [name] = listener.split(':');
      expect(broker.KAFKA_LISTENER_SECURITY_PROTOCOL_MAP).toContain(`${name}:SASL_`);
      expect(broker[`KAFKA_LISTENER_NAME_${name}_PLAIN_SASL_JAAS_CONFIG`]).toMatch(
        / user_murmur="p";$/,
      );
    }
    expect(kafkaSettings(services.relay.environment).sasl).toEqual({
      mechanism: 'plain',
      username: 'murmur',
      password: 'p',
    });
  });

  test('takes a Python host, which has only its own token and meets only its callers', async () => {
    const env = {
      MURMUR_TOKEN: 't',
      POSTGRES_PASSWORD: 'p',
      MURMUR_PYTHON_TOKEN: 'own',
      MURMUR_PYTHON_IMAGE: 'episodes:1',
      MURMUR_PYTHON_FILES: 'audit.py poker.py',
    };
    const { services } = JSON.parse(await config(env, '--file=infra/compose.python.yaml'));
    const { entrypoint, command, environment, networks } = services.python;
    const neighbours = Object.keys(services).filter((name) =>
      Object.keys(services[name].networks).some((network) => network in networks),
    );

    expect([...entrypoint, ...command]).toEqual('murmur serve python audit.py poker.py'.split(' '));
    expect(environment).toEqual({ HOME: '/tmp', MURMUR_HOST: '0.0.0.0', MURMUR_TOKEN: 'own' });
    expect(neighbours.sort()).toEqual(['api', 'python', 'worker']);
    for (const caller of [services.api, services.worker]) {
      const { urls, key_env } = pythonSettingsSchema.parse(pythonHosts(caller.environment));
      expect([urls, caller.environment[key_env]]).toEqual([['http://python:7418'], 'own']);
      expect(caller.networks).toHaveProperty('default');
    }
  });

  test('passes on the keys of keys.env, and those of the shell that it lacks', async () => {
    const MURMUR_CONFIG_DIR = await mkdtemp(join(tmpdir(), 'murmur-compose-'));
    await writeFile(join(MURMUR_CONFIG_DIR, 'keys.env'), 'OPENAI_API_KEY=o\nANTHROPIC_API_KEY=a\n');
    const shell = { ANTHROPIC_API_KEY: 'other', GEMINI_API_KEY: 'g' };
    const env = { MURMUR_TOKEN: 't', POSTGRES_PASSWORD: 'p', MURMUR_CONFIG_DIR, ...shell };
    const { services } = JSON.parse(
      await config(env).finally(() => rm(MURMUR_CONFIG_DIR, { recursive: true })),
    );

    for (const { environment } of [services.api, services.worker]) {
      expect(environment).toMatchObject({
        OPENAI_API_KEY: 'o',
        ANTHROPIC_API_KEY: 'a',
        GEMINI_API_KEY: 'g',
      });
      expect(environment.OPENAI_BASE_URL ?? null).toBeNull();
    }
    expect(services.relay.environment).not.toHaveProperty('ANTHROPIC_API_KEY');
  });

  test('has no default token', async () => {
    await expect(config({ POSTGRES_PASSWORD: 'p' })).rejects.toThrow('choose a token');
  });
});
