import { existsSync } from 'node:fs';
import { chmod, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { kafkaClient } from '../../adapters/kafka/client.js';
import { kafkaSettings } from '../../services/setup/environment.js';
import { startModelServer } from '../support/model-server.js';
import { until, workspace } from '../support/murmur.js';
import { pluginGame } from '../support/plugin-game.js';
import { privateServices } from '../support/services.js';
import { buildImage } from './build-image.js';
import { render } from './render.js';
import { mountVolumes, runPod } from './run-pod.js';

const secret = (key) => ({ name: 'murmur', key });
const token = 'operator-token';
const readToken = 'read-token';

let folder, image, services, models, user;
const pods = [];

async function deploy() {
  const { env } = services;
  const database = new URL(env.DATABASE_URL);

  const plugin = join(folder, 'game.js');
  await writeFile(plugin, await pluginGame('examples/plugins/minority-game.js'));

  const secrets = {
    murmur: {
      token,
      'read-token': readToken,
      'database-url': env.DATABASE_URL.split('?')[0],
      'postgres-ca': await readFile(database.searchParams.get('sslrootcert'), 'utf8'),
      'kafka-ca': await readFile(env.KAFKA_TLS_CA, 'utf8'),
      'kafka-password': env.KAFKA_SASL_PASSWORD,
      'model-key': 'key-of-the-model-server',
    },
  };

  const objects = await render(
    {
      'postgres.ca': secret('postgres-ca'),
      'kafka.brokers': [env.KAFKA_BROKERS],
      'kafka.tls.ca': secret('kafka-ca'),
      'kafka.sasl': {
        mechanism: env.KAFKA_SASL_MECHANISM,
        username: env.KAFKA_SASL_USERNAME,
        password: secret('kafka-password'),
      },
      'temporal.address': env.TEMPORAL_ADDRESS,
      'temporal.namespace': env.TEMPORAL_NAMESPACE,
      'endpoints.lab': { api: 'openai', urls: [models.openaiUrl], key: secret('model-key') },
    },
    String.raw`--set-file=plugins.minority\.js=${plugin}`,
  );

  const configMaps = Object.fromEntries(
    objects('ConfigMap').map(({ metadata, data }) => [metadata.name, data]),
  );
  const specs = objects('Deployment').map(({ spec }) => spec.template.spec);

  for (const spec of specs) await mountVolumes(spec, image, { secrets, configMaps });
  await Promise.all(
    specs.map(async (spec) => pods.push(await runPod(spec, image, { secrets, configMaps }))),
  );
}

const pod = (name) => pods.find((one) => one.name === name);

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'murmur-image-'));
  await chmod(folder, 0o755);

  // The services are waited for even if the image fails, so that they can be closed.
  const starting = privateServices({ secure: true }).then((started) => (services = started));
  image = await buildImage(folder).finally(() => starting);
  models = await startModelServer();
  await deploy();
  user = await workspace({}, { MURMUR_URL: pod('api').url, MURMUR_TOKEN: token });
}, 480_000);

afterAll(async () => {
  await Promise.all([...pods.map((one) => one.kill()), user?.close(), models?.stop()]);
  await services?.close();
  await rm(folder, { recursive: true, force: true });
}, 120_000);

test('the image holds no development package', () => {
  const has = (name) => existsSync(join(image.root, 'app/node_modules', name));

  expect(['pg', 'typescript', 'jest', 'eslint'].filter(has)).toEqual(['pg']);
});

test("the four Deployments complete a sweep of a plugin's game, and its report", async () => {
  const sweep = await user.write('deployed.yaml', {
    study: 'network-games',
    seeds: 3,
    params: { model: 'lab/small', agents: 5, rounds: 4, links: 10 },
    grid: { game: ['pgg', 'fewest'] },
  });

  await user.ok('run', sweep);
  await user.ok('report', 'deployed', '--out', 'report');
  const episodes = await user.table('deployed', 'episodes');

  expect(episodes.map(({ calls }) => calls)).toEqual(Array(2 * 3).fill(5 * 4));
  expect(existsSync(join(user.folder, 'report/report.html'))).toBe(true);
  expect(new Set(models.asked.map(({ headers }) => headers.authorization))).toEqual(
    new Set(['Bearer key-of-the-model-server']),
  );
});

test('its events reached a broker that refuses a wrong password', async () => {
  async function messages(env) {
    const admin = kafkaClient(kafkaSettings(env)).admin();
    try {
      await admin.connect();
      const offsets = await admin.fetchTopicOffsets('murmur.events');
      return offsets.reduce((sum, { high }) => sum + Number(high), 0);
    } finally {
      await admin.disconnect();
    }
  }

  const { length } = await user.events('deployed');
  await until('Kafka has every event', async () => (await messages(services.env)) >= length);

  expect(length).toBeGreaterThan(2 * 3 * 5 * 4);
  await expect(messages({ ...services.env, KAFKA_SASL_PASSWORD: 'wrong' })).rejects.toThrow('SASL');
});

test('its log went to a Postgres that refuses connections without TLS', async () => {
  const plain = new pg.Client(services.env.DATABASE_URL.split('?')[0]);

  await expect(plain.connect()).rejects.toThrow('no encryption');
});

test('the services publish every metric that the alerts and the manual name', async () => {
  const headers = { authorization: `Bearer ${readToken}` };
  const scrape = async ({ url }) => (await fetch(`${url}/metrics`, { headers })).text();
  const published = (await Promise.all(pods.map(scrape))).join('');

  for (const file of ['infra/alerts.yaml', 'docs/kubernetes.md']) {
    const named = (await readFile(file, 'utf8')).match(/murmur_\w+/g);
    expect(named.filter((name) => !published.includes(`# TYPE ${name} `))).toEqual([]);
  }
});

test('without Postgres every pod is unready but alive, and ready again once it is back', async () => {
  const probe = (kind) => Promise.all(pods.map((one) => one.probe(kind)));

  await services.postgres.stop();
  expect(await probe('readiness')).toEqual([false, false, false, false]);
  expect(await probe('liveness')).toEqual([true, true, true, true]);

  await services.postgres.start();
  await until('every pod is ready', async () => (await probe('readiness')).every(Boolean));
});

test('every pod stops cleanly on SIGTERM', async () => {
  await Promise.all(pods.map((one) => one.stop()));

  expect(await Promise.all(pods.map((one) => one.exited))).toEqual([0, 0, 0, 0]);
});
