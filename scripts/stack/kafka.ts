import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { keptSecret, stateIn } from '../../services/setup/state.js';
import { createCertificate } from './certificate.js';
import { condaEnvironment } from './conda.js';
import { freePort } from './free-port.js';
import { kafkaJars } from './kafka-jars.js';
import { launch } from './launch.js';
import { run } from './run.js';
import { createService, type Service, type ServiceOptions } from './service.js';

const oneBroker = {
  'node.id': 1,
  'process.roles': 'broker,controller',
  'controller.listener.names': 'CONTROLLER',
  'inter.broker.listener.name': 'INTERNAL',
  'auto.create.topics.enable': false,
  // At the default of three replicas, a lone broker never offers a group coordinator.
  'offsets.topic.replication.factor': 1,
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  'offsets.topic.num.partitions': 1,
  'group.initial.rebalance.delay.ms': 0,
  // A killed broker may register again only once its old session has run out.
  'broker.session.timeout.ms': 4000,
  'broker.heartbeat.interval.ms': 500,
  'log.cleaner.dedupe.buffer.size': 8 * 2 ** 20,
};

const quickSmallJvm = [
  '-Xmx512m',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-XX:-UsePerfData',
  '-Djava.net.preferIPv4Stack=true',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
];

interface Security {
  settings: Record<string, string>;
  formatOptions?: string[];
  env: Record<string, string>;
}

export async function createKafka(
  folder: string,
  {
    secure = false,
    password = false,
    preferredPort,
    advertised = '127.0.0.1',
  }: ServiceOptions = {},
): Promise<Service> {
  const prefix = await condaEnvironment('services');
  const java = join(prefix, 'lib', 'jvm', 'bin', 'java');
  const data = join(folder, 'data');
  const config = join(folder, 'server.properties');
  // The compression libraries unpack themselves into the temporary folder at every start.
  const jvm = [...quickSmallJvm, `-Djava.io.tmpdir=${folder}`];
  jvm.push('-cp', join(await kafkaJars(prefix), '*'));

  await mkdir(folder, { recursive: true, mode: 0o700 });
  let security: Security | undefined;
  if (secure) security = await saslOverTls(folder);
  else if (password) security = await saslEverywhere(folder);

  const address = async (port?: number) => `127.0.0.1:${await freePort(port)}`;
  const client = await address(preferredPort);
  const internal = await address();
  const controller = await address();

  const settings = Object.entries({
    ...oneBroker,
    'log.dirs': data,
    listeners: `CLIENT://${client},INTERNAL://${internal},CONTROLLER://${controller}`,
    'advertised.listeners': `CLIENT://${client.replace('127.0.0.1', advertised)},INTERNAL://${internal}`,
    'listener.security.protocol.map': 'CLIENT:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT',
    'controller.quorum.voters': `1@${controller}`,
    ...security?.settings,
  });

  async function format(): Promise<void> {
    const cluster = `--cluster-id=${randomBytes(16).toString('base64url')}`;
    const options = [cluster, `--config=${config}`, ...(security?.formatOptions ?? [])];
    await run(java, [...jvm, 'kafka.tools.StorageTool', 'format', ...options]);
  }

  return createService({ KAFKA_BROKERS: client, ...security?.env }, data, async () => {
    await writeFile(config, settings.map(([name, value]) => `${name}=${value}\n`).join(''));
    if (!existsSync(join(data, 'meta.properties'))) await format();

    return launch({
      name: 'Kafka',
      command: [java, ...jvm, 'kafka.Kafka', config],
      log: `${folder}.log`,
      isReady: (output) => output.includes('Kafka Server started'),
    });
  });
}

/** The broker's own listeners serve events too, so all three need the password. */
async function saslEverywhere(folder: string): Promise<Security> {
  const password = await keptSecret(stateIn(folder), 'password');
  const listeners = ['CLIENT', 'INTERNAL', 'CONTROLLER'];
  const login =
    'org.apache.kafka.common.security.plain.PlainLoginModule required ' +
    `username="murmur" password="${password}" user_murmur="${password}";`;

  return {
    settings: {
      'listener.security.protocol.map': listeners.map((name) => `${name}:SASL_PLAINTEXT`).join(),
      'sasl.enabled.mechanisms': 'PLAIN',
      'sasl.mechanism.inter.broker.protocol': 'PLAIN',
      'sasl.mechanism.controller.protocol': 'PLAIN',
      ...Object.fromEntries(
        listeners.map((name) => [
          `listener.name.${name.toLowerCase()}.plain.sasl.jaas.config`,
          login,
        ]),
      ),
    },
    env: {
      KAFKA_SASL_MECHANISM: 'plain',
      KAFKA_SASL_USERNAME: 'murmur',
      KAFKA_SASL_PASSWORD: password,
    },
  };
}

async function saslOverTls(folder: string): Promise<Security> {
  const { cert, key } = await createCertificate(folder);
  const keystore = join(folder, 'keystore.pem');
  const password = randomUUID();

  await writeFile(keystore, Buffer.concat([await readFile(key), await readFile(cert)]));

  return {
    settings: {
      'listener.security.protocol.map': 'CLIENT:SASL_SSL,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT',
      'listener.name.client.ssl.keystore.type': 'PEM',
      'listener.name.client.ssl.keystore.location': keystore,
      'listener.name.client.sasl.enabled.mechanisms': 'SCRAM-SHA-512',
      'listener.name.client.scram-sha-512.sasl.jaas.config':
        'org.apache.kafka.common.security.scram.ScramLoginModule required;',
    },
    formatOptions: [`--add-scram=SCRAM-SHA-512=[name=murmur,password=${password}]`],
    env: {
      KAFKA_TLS: 'true',
      KAFKA_TLS_CA: cert,
      KAFKA_SASL_MECHANISM: 'scram-sha-512',
      KAFKA_SASL_USERNAME: 'murmur',
      KAFKA_SASL_PASSWORD: password,
    },
  };
}
