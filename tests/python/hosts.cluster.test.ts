// Python episodes on a cluster, whose hosts are `murmur serve python`.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../scripts/stack/free-port.js';
import { answers } from '../../scripts/stack/murmur-services.js';
import { run } from '../../scripts/stack/run.js';
import { sourcePython } from '../../scripts/stack/source-python.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { subscribe } from '../../services/client/subscribe.js';
import { ask } from '../api/request.js';
import { violations } from '../events/published.js';
import { cluster } from '../support/cluster.js';
import { ROOT, until, workspace } from '../support/murmur.js';
import { configFor } from '../support/sweeps.js';
import { openLab, python, tablesOf } from './episodes.js';

const AUDIT = join(ROOT, 'examples/python/audit');
const TOKEN = 'token-of-the-hosts';
const [SLOTS, SEEDS] = [8, 3];
/** In two cells, two agents call one tool in each of five rounds. */
const TOOL_CALLS = 2 * SEEDS * 2 * 5;

const SCRIPT = python(`
  async def guess(ep):
      return {"guess": await ep.agent("ann").ask("Guess.", reply=int)}

  sweep = murmur.run(guess, name="script", seeds=2, model="gpu/small")
  print(len(sweep.table("measures")), "measures")`);

let server, embedded, expected, machine, lab, hosts;

async function startHost(port: number) {
  const url = `http://127.0.0.1:${port}`;
  const process = machine.start([
    'serve',
    'python',
    `${AUDIT}.py`,
    'script.py',
    '--port',
    `${port}`,
  ]);

  await until('the host is ready', () => {
    if (process.child.exitCode !== null) throw new Error(process.output.stderr);
    return answers(`${url}/readyz`);
  });
  return { ...process, url, port };
}

function processesOf({ child }): number[] {
  const children = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8');
  return children.trim().split(' ').map(Number);
}

/** A process that has ended has no command line, even before it is reaped. */
const isRunning = (pid: number) =>
  readdirSync('/proc').includes(`${pid}`) && readFileSync(`/proc/${pid}/cmdline`).length > 0;

const metricsOf = async ({ url }) => (await ask(`${url}/metrics`, { token: TOKEN })).body;

async function stepsOf(host) {
  const count = /^murmur_python_message_seconds_count\{op="step"\} (\d+)/m;
  return Number(count.exec(await metricsOf(host))?.[1] ?? 0);
}

/** Runs the example to its end, and gives its tables. */
async function audit(api, name: string) {
  const options = { name, seeds: SEEDS, set: { model: 'gpu/small' } };
  expect(await runSweep(api, `${AUDIT}.yaml`, options)).toMatchObject({ state: 'complete' });
  return tablesOf(api, name);
}
const auditOnCluster = (name: string) => lab.withApi((api) => audit(api, name));

/** Does something as the model is asked for the sixtieth time, and resolves with what that gives. */
function inMidSweep<T>(act: () => T): Promise<T> {
  return new Promise((resolve) => {
    server.script.delay = () => {
      if (server.counts.calls === 60) resolve(act());
      return 0;
    };
  });
}

beforeAll(async () => {
  embedded = await openLab();
  server = embedded.server;
  expected = await audit(embedded.api, 'embedded');

  machine = await workspace({ python: { processes: 2 } }, { MURMUR_TOKEN: TOKEN });
  const interpreter = await sourcePython(machine.folder);
  Object.assign(machine.env, interpreter);
  await machine.write('script.py', SCRIPT);
  hosts = await Promise.all([freePort().then(startHost), freePort().then(startHost)]);

  const MURMUR_PYTHON_URLS = hosts.map(({ url }) => url).join(',');
  lab = await cluster(configFor(server, { concurrency: SLOTS }), {
    extra: { MURMUR_PYTHON_URLS, MURMUR_PYTHON_TOKEN: TOKEN, ...interpreter },
  });
}, 600_000);
afterAll(() => Promise.all([lab?.close(), machine?.close(), embedded?.close()]));
beforeEach(() => server.reset());

test('two hosts give the tables of an embedded run', async () => {
  expect(await auditOnCluster('plain')).toEqual(expected);
  expect([expected.tool_calls.length, server.repeats()]).toEqual([TOOL_CALLS, 0]);

  // An episode takes a step for each round's start, its tool calls, and its answers.
  const steps = await Promise.all(hosts.map(stepsOf));
  expect(steps[0] + steps[1]).toBeGreaterThanOrEqual(2 * SEEDS * 5 * 3);
});

test('a script that starts its own sweep is served as it stands', async () => {
  const { MURMUR_URL, MURMUR_TOKEN } = lab.env;
  const options = { cwd: machine.folder, env: { ...machine.env, MURMUR_URL, MURMUR_TOKEN } };
  expect(await run(machine.env.MURMUR_PYTHON, ['script.py'], options)).toContain('2 measures');
});

test('each tool call reaches Kafka, and fits its schema', async () => {
  const type = 'murmur.tool.called.v1';
  const events = [];
  const reading = new AbortController();
  const subscription = { sweeps: ['plain'], types: [type], signal: reading.signal };

  await subscribe({ ...subscription, kafka: { topic: lab.topic } }, (event) => {
    if (events.push(event) === TOOL_CALLS) reading.abort();
  });

  expect(events.flatMap((event) => violations(`events/${type}.json`, event))).toEqual([]);
  expect(events.map(({ data }) => data.arguments).sort()).toEqual(
    expected.tool_calls.map((row) => row.arguments).sort(),
  );
});

test('a host answers only its probes without its own token', async () => {
  const [{ url }] = hosts;
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' };

  async function statuses(token?: string) {
    const reads = ['healthz', 'readyz', 'metrics'].map((path) => ask(`${url}/${path}`, { token }));
    const all = await Promise.all([...reads, ask(`${url}/v1/messages`, { ...post, token })]);
    return all.map(({ status }) => status);
  }

  expect(await statuses()).toEqual([200, 200, 401, 401]);
  expect(await statuses(lab.env.MURMUR_TOKEN)).toEqual([200, 200, 401, 401]);
  expect(await statuses(TOKEN)).toEqual([200, 200, 200, 400]);
});

test('doctor checks each host', async () => {
  const { checks } = await lab.withApi((api) => api.doctor());
  expect(checks.filter(({ name }) => name.startsWith('python'))).toMatchObject(
    hosts.map(({ port }) => ({ name: `python 127.0.0.1:${port}`, state: 'ok' })),
  );
});

test('a host publishes the metrics that the manual names', async () => {
  const named = readFileSync(join(ROOT, 'docs/operations.md'), 'utf8').match(/murmur_python_\w+/g);
  const published = (await metricsOf(hosts[0])).match(/(?<=# TYPE )murmur_\w+/g);

  expect(published.sort()).toEqual(named.sort());
});

test('a sweep whose code no host has is refused, with the cure', async () => {
  await lab.write('other.py', python('async def episode(ep): return {"one": 1}'));
  const file = await lab.write('other.yaml', { python: 'other.py:episode' });

  await expect(lab.withApi((api) => runSweep(api, file))).rejects.toThrow(
    /does not have this code\. Serve this version of the file with "murmur serve python"/,
  );
  expect(await lab.sql("select from murmur.sweeps where name = 'other'")).toEqual([]);
});

test('a killed worker repeats only the calls in flight, and changes no table', async () => {
  const restarted = inMidSweep(() => lab.restart('worker'));

  expect(await auditOnCluster('worker-killed')).toEqual(expected);
  expect(server.repeats()).toBeLessThanOrEqual(2 * SLOTS);
  await restarted;
});

test('a killed host leaves no process, repeats no call, and changes no table', async () => {
  const processes = processesOf(hosts[0]);
  expect(processes.map(isRunning)).toEqual([true, true]);
  const killed = inMidSweep(() => hosts[0].signal('SIGKILL'));

  expect(await auditOnCluster('host-killed')).toEqual(expected);
  expect(server.repeats()).toBe(0);
  await killed;
  expect(processes.filter(isRunning)).toEqual([]);
});

test('a sweep waits while its last host stops, and goes on with one that comes back', async () => {
  const processes = processesOf(hosts[1]);
  const replaced = inMidSweep(async () => {
    const { code } = await hosts[1].signal('SIGTERM');
    await startHost(hosts[0].port);
    return code;
  });

  expect(await auditOnCluster('hosts-away')).toEqual(expected);
  expect([server.repeats(), await replaced, processes.filter(isRunning)]).toEqual([0, 0, []]);
});
