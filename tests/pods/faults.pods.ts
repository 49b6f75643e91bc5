// The chart on real pods, from the last release's to this checkout's. The tests build on each other.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { createKafka } from '../../scripts/stack/kafka.js';
import { createPostgres } from '../../scripts/stack/postgres.js';
import { sourcePython } from '../../scripts/stack/source-python.js';
import { createTemporal } from '../../scripts/stack/temporal.js';
import { startModelServer } from '../support/model-server.js';
import { ROOT, until, workspace } from '../support/murmur.js';
import { ctr, expose, FOLDER, helm, kubectl, NODE, startNode, write } from './node.js';

const MINUTES = 60_000;
const SLOTS = 8;
const RELEASE = `${process.env.MURMUR_RELEASE}`;
const RELEASED_COMMAND = join(RELEASE, 'dist/services/cli/main.js');
const CHART = join(ROOT, 'helm/murmur');
const TRIAL = join(CHART, 'values-trial.yaml');

const PROTOCOL = {
  seeds: 12,
  params: { model: 'lab/small' },
  grid: { pot: [2, 3] },
  protocol: parse(`
    rounds: 6
    roles: { player: { count: 3 } }
    each_round:
      - ask: all
        prompt: 'Gifts are multiplied by {{ pot }}. What do you give in round {{ round }}?'
        reply: { gift: { type: integer, min: 0, max: 9, to: all } }
      - record: { given: sum(all.gift) }
    measures: { given: mean(records.given) }`),
};
const PYTHON = {
  python: join(ROOT, 'examples/python/audit.py'),
  seeds: 6,
  params: { model: 'lab/small' },
  grid: { bonus: [false, true] },
};

let server, embedded, user, values;
const token = randomUUID();

function deploy(chart: string, tag: string, ...more: string[]) {
  const given = ['--values', values, '--set', `image.tag=${tag}`, ...more];
  return helm('upgrade', '--install', 'murmur', chart, ...given, '--wait', '--timeout=10m');
}

async function podsOf(component: string) {
  const selector = `--selector=app.kubernetes.io/component=${component}`;
  return JSON.parse(await kubectl('get', 'pods', selector, '--output=json')).items;
}

/** As the kernel does when memory runs out: with no warning, and in the same pod. */
async function kill(component: string) {
  const [{ metadata, status }] = await podsOf(component);
  const [{ containerID, restartCount }] = status.containerStatuses;
  await ctr('task', 'kill', '--all', '--signal=KILL', containerID.split('//')[1]);

  await until(`${metadata.name} has restarted`, async () => {
    const [pod] = await podsOf(component);
    return pod.status.containerStatuses[0].restartCount > restartCount;
  });
}

/** Plays a sweep embedded, and then on the pods, where the model falls silent in mid-sweep until `fault` is over. */
async function through(name: string, sweep: object, fault: () => Promise<unknown>, main?: string) {
  async function command(space, ...args: string[]) {
    await space.write(`${name}.yaml`, sweep);
    const given = ['run', `${name}.yaml`, ...args];
    const ended = await (main ? space.node([main, ...given]) : space.start(given)).ended;
    expect(ended).toMatchObject({ code: 0 });
  }

  server.reset();
  await command(embedded);
  const { calls } = server.counts;

  server.reset();
  let release = () => {};
  const over = new Promise<void>((resolve) => (release = resolve));
  server.script.delay = () => (server.counts.calls > calls / 3 ? over : 0);

  await command(user, '--detach');
  await until('a third is played', () => server.counts.calls > calls / 3, 300);
  await fault().finally(release);

  const isOver = async () => (await user.status(name)).state !== 'running';
  await until('the sweep has ended', () => isOver().catch(() => false), 600);
  expect(await user.status(name)).toMatchObject({ state: 'complete' });
  await user.ok('verify', name);

  const holder = await embedded.hold();
  const expected = await embedded.tables(name).finally(holder.release);
  expect(await user.tables(name)).toEqual(expected);
  expect(expected.calls.length).toBeGreaterThan(100);
  // A worker that starts asks once whether the server takes tools.
  expect(server.counts.calls).toBeLessThanOrEqual(calls + 2 * SLOTS + 1);
}

beforeAll(async () => {
  await startNode();
  server = await startModelServer();
  const services = [
    await createPostgres(join(FOLDER, 'log/postgres')),
    await createKafka(join(FOLDER, 'log/kafka'), { advertised: NODE }),
    await createTemporal(join(FOLDER, 'log/temporal')),
  ];
  await Promise.all(services.map((service) => service.start()));

  async function forPods(address: string) {
    await expose(Number(/127\.0\.0\.1:(\d+)/.exec(address)?.[1]));
    return address.replace('127.0.0.1', NODE);
  }
  const env = Object.assign({}, ...services.map((service) => service.env));
  const lab = { api: 'openai', urls: [server.openaiUrl], concurrency: SLOTS };

  // The release's chart has no hosts.
  const { python: _, ...trial } = parse(await readFile(TRIAL, 'utf8'));
  values = await write('values.yaml', {
    ...trial,
    image: { repository: 'localhost/murmur', pullPolicy: 'Never' },
    graceSeconds: 10,
    kafka: { brokers: [await forPods(env.KAFKA_BROKERS)] },
    temporal: { address: await forPods(env.TEMPORAL_ADDRESS) },
    endpoints: { lab: { ...lab, urls: [await forPods(server.openaiUrl)] } },
  });
  await kubectl('create', 'namespace', 'murmur');
  await kubectl('label', 'namespace', 'murmur', 'pod-security.kubernetes.io/enforce=restricted');
  await kubectl(
    ...['create', 'secret', 'generic', 'murmur', `--from-literal=token=${token}`],
    `--from-literal=database-url=${await forPods(env.DATABASE_URL)}`,
  );
  await deploy(join(RELEASE, 'helm/murmur'), 'release');

  const api = await kubectl('get', 'service/murmur-api', '--output=jsonpath={.spec.clusterIP}');
  const python = await sourcePython(FOLDER);
  user = await workspace({}, { ...python, MURMUR_URL: `http://${api}:7410`, MURMUR_TOKEN: token });
  embedded = await workspace({ endpoints: { lab } }, python);
  await until('the service leads to the API', () =>
    fetch(`${user.env.MURMUR_URL}/readyz`).then(Boolean, () => false),
  );
}, 20 * MINUTES);

afterAll(() => Promise.all([user?.close(), embedded?.close(), server?.stop()]));

test(
  "a release's sweep goes on through the upgrade",
  () => {
    const python = ['python.image=localhost/episodes:1', 'python.files={audit.py}'];
    const upgrade = () => deploy(CHART, 'new', '--values', TRIAL, '--set', python.join());
    return through('upgraded', PROTOCOL, upgrade, RELEASED_COMMAND);
  },
  20 * MINUTES,
);

test.each([
  ['a protocol', 'worker', PROTOCOL],
  ['a Python episode', 'worker', PYTHON],
  ['a Python episode', 'python', PYTHON],
])(
  '%s outlives a killed %s',
  (_, component, sweep) => through(randomUUID(), sweep, () => kill(component)),
  15 * MINUTES,
);

test(
  'a Python episode outlives an upgrade that replaces every pod',
  () => {
    const changed = ['--reuse-values', '--set', 'endpoints.lab.timeout_seconds=599'];
    const replace = async () => {
      await kubectl('rollout', 'restart', 'statefulset');
      await deploy(CHART, 'new', ...changed);
    };
    return through('replaced', PYTHON, replace);
  },
  20 * MINUTES,
);

test('the image has the command on its PATH, and `doctor` passes there', async () => {
  const command = ['env', 'MURMUR_URL=http://127.0.0.1:7410', 'murmur', 'doctor'];
  const doctor = await kubectl(
    'exec',
    'deployment/murmur-api',
    '--container=api',
    '--',
    ...command,
  );
  expect(doctor).toMatch(/temporal/i);
});
