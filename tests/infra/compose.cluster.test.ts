import { run } from '../../scripts/stack/run.js';
import { loadConfig } from '../../services/setup/config.js';
import { kafkaSettings } from '../../services/setup/environment.js';

describe('the compose file', () => {
  const config = (env) =>
    run('docker-compose', ['--file=infra/compose.yaml', 'config', '--format=json'], {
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

  test('has no default token', async () => {
    await expect(config({ POSTGRES_PASSWORD: 'p' })).rejects.toThrow('choose a token');
  });
});
