import { spawn } from 'node:child_process';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { sort } from 'd3-array';
import { stringify } from 'yaml';
import { connect } from '../../services/client/connect.js';
import { readTable } from '../../services/client/read-table.js';
import { commandRunner } from './commands.js';
import { copyEmptyDatabase } from './empty-database.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = join(ROOT, 'dist/services/cli/main.js');

const KEYS = {
  calls: ['episode', 'round', 'purpose', 'agent', 'attempt'],
  turns: ['episode', 'round', 'step', 'agent', 'field'],
};

const byKey = (table: string, rows: object[]) =>
  table in KEYS ? sort(rows, ...KEYS[table].map((column) => (row) => row[column])) : rows;

export type Env = Record<string, string | undefined>;

/** Starts Node with these arguments. `ended` resolves once it has, however that came about. */
export function startNode(args: string[], options: { cwd: string; env: Env }) {
  const child = spawn(process.execPath, args, {
    ...options,
    stdio: ['pipe', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (output.stdout += chunk));
  child.stderr.setEncoding('utf8').on('data', (chunk) => (output.stderr += chunk));

  const ended = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
    child.once('close', (code) => resolve({ code, ...output })),
  );
  function signal(name: NodeJS.Signals) {
    child.kill(name);
    return ended;
  }
  return { child, output, ended, signal };
}
export type Started = ReturnType<typeof startNode>;

/** Polls until `check` gives something truthy, and returns that. */
export async function until<T>(what: string, check: () => T | Promise<T>, seconds = 90) {
  const deadline = Date.now() + seconds * 1000;

  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await setTimeout(50);
  }
}

/**
 * A user's folder, with this murmur.yaml, in which commands run embedded. None of the developer's
 * own servers or keys is in its environment.
 */
export async function workspace(config: object = {}, extra: Env = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'murmur-workspace-'));
  const started: Started[] = [];
  const env: Env = {
    PATH: process.env.PATH,
    MURMUR_HOME: join(folder, 'home'),
    MURMUR_CONFIG: join(folder, 'murmur.yaml'),
    XDG_STATE_HOME: join(folder, 'state'),
    MURMUR_LEASE_SECONDS: '3',
    ...extra,
  };

  /** Text as it is, anything else as YAML. Returns the path. */
  async function write(name: string, content: string | Uint8Array | object) {
    const path = join(folder, name);
    const isRaw = typeof content === 'string' || ArrayBuffer.isView(content);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, isRaw ? content : stringify(content));
    return path;
  }
  await write('murmur.yaml', config);

  function node(args: string[], more: Env = {}) {
    const process = startNode(args, { cwd: folder, env: { ...env, ...more } });
    started.push(process);
    return process;
  }

  /** A command in a process of its own, for what is about that process: signals, locks, plugins. */
  const start = (args: string[], more: Env = {}) => node([MAIN, ...args], more);

  const runCommand = commandRunner(MAIN, node);
  const cli = (...args: string[]) => runCommand(args, env);

  const prepareFolder = () => copyEmptyDatabase(join(folder, 'home/postgres'));

  /** Runs a command that has to succeed, and returns what it printed. */
  async function ok(...args: string[]) {
    const { code, stdout, stderr } = await cli(...args);
    if (code !== 0)
      throw new Error(`murmur ${args.join(' ')} ended with ${code}:\n${stdout}\n${stderr}`);
    return stdout;
  }

  /** The package's client in this process; quicker than a command. Embedded, call `hold` first. */
  async function withApi<T>(work: (api: Awaited<ReturnType<typeof connect>>) => Promise<T>) {
    const api = await connect(env);
    return work(api).finally(api.close);
  }

  const table = (sweep: string, name: string, options?: Record<string, unknown>) =>
    withApi((api) => collect(readTable(api, sweep, name, options)));

  return {
    folder,
    env,
    write,
    node,
    start,
    cli,
    ok,
    prepareFolder,
    withApi,
    table,
    status: (sweep: string) => withApi((api) => api.status(sweep)),
    events: (sweep: string) => withApi((api) => collect(api.events(sweep))),

    /** Every metric table of a sweep, by name. Rows are in the order of their keys, as the stored releases gave them. */
    async tables(sweep: string) {
      const { tables } = await withApi((api) => api.cells(sweep));
      return Object.fromEntries(
        await Promise.all(
          tables.map(async (name) => [name, byKey(name, await table(sweep, name))]),
        ),
      );
    },

    /** Keeps the embedded folder open in another process, so that commands need not each open it. */
    async hold(more: Env = {}) {
      await prepareFolder();
      const program = `
        const { connect } = await import(${JSON.stringify(join(ROOT, 'dist/index.js'))});
        const murmur = await connect();
        await murmur.statuses();
        console.log('held');
        process.stdin.resume().on('end', () => murmur.close());`;
      const holder = node(['--input-type=module', '--eval', program], more);

      await until(
        'the folder is open',
        () => holder.output.stdout || holder.child.exitCode !== null,
      );
      if (holder.child.exitCode !== null) throw new Error(holder.output.stderr);
      return { ...holder, release: () => (holder.child.stdin.end(), holder.ended) };
    },

    async close() {
      await Promise.all(started.map(({ signal }) => signal('SIGKILL')));
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
export type Workspace = Awaited<ReturnType<typeof workspace>>;

export async function collect<T>(values: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const value of values) all.push(value);
  return all;
}
