import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Duplex } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { InputError, messageOf, UnavailableError } from '../../core/input/errors.js';
import { chunked } from '../../core/values/chunked.js';
import { flush } from '../files/flush.js';
import type { Database } from './database.js';
import { createFence, type Fence } from './fence.js';
import { databaseOn } from './pool.js';
import { checkRoomToDelete, reclaim } from './reclaim.js';

/** A folder opens only under the major version that made it. Changing it needs a migration. */
export const PGLITE_MAJOR = '19';

/** PGlite has no background workers: without this its log, and the rows that updates leave, pile up. */
const UPKEEP = [
  'vacuum murmur.sweeps, murmur.spend, murmur.projected, murmur.workers, murmur.episodes, murmur.applied',
  'vacuum murmur.analyses',
  'checkpoint',
];
const UPKEEP_MS = 30_000;
/** Between tries to start a database that has crashed, which each take a second of CPU. */
const RESTART_MS = 3000;

const FLUSHES_AT_ONCE = 64;

/** By default V8 optimises so much of Postgres that compiling takes longer than the queries do. */
const LATE_OPTIMISING = '--wasm-tiering-budget=100000000';

/** AuthenticationOk and ReadyForQuery: PGlite's one session is open already. */
const WELCOME = Buffer.from('5200000008000000005a0000000549', 'hex');
const TERMINATE = 'X'.charCodeAt(0);

/** What `pg` takes for a socket. It writes whole messages, those of one query together. */
function socketTo(running: Promise<Worker>): Duplex {
  let thread: Worker | undefined;
  let welcomed = false;

  const socket = new Duplex({
    read() {},
    writev(chunks, done) {
      const messages = Buffer.concat(chunks.map(({ chunk }) => chunk));
      if (!welcomed) socket.push(WELCOME);
      else if (messages[0] === TERMINATE) socket.push(null);
      else thread?.postMessage(new Uint8Array(messages));

      welcomed = true;
      done();
    },
  });

  let cause = 'it ended';
  const note = (error: unknown): unknown => (cause = messageOf(error));
  const fail = (): unknown =>
    socket.destroy(new UnavailableError(`the embedded database has stopped: ${cause}`));
  /** Text is the thread's last word. */
  const receive = (answer: Uint8Array | string): unknown =>
    typeof answer === 'string' ? (cause = answer) : socket.push(answer);
  socket.once('close', () => thread?.off('message', receive).off('error', note).off('exit', fail));

  function attach(started: Worker): void {
    thread = started.on('message', receive).on('error', note).on('exit', fail);
    socket.emit('connect');
  }
  const connect = (): void => void running.then(attach, (error) => (note(error), fail()));
  return Object.assign(socket, { connect, setNoDelay() {}, ref() {}, unref() {} });
}

/** One connection that is never given up, since there is one session. */
export function databaseAt(thread: () => Promise<Worker>): Database {
  const config = { max: 1, idleTimeoutMillis: 0, ssl: false, user: 'postgres' };
  return databaseOn({ ...config, stream: () => socketTo(thread()) }, 'deallocate all', () => {});
}

/** Resolves when PGlite has opened the folder, and recovered it if need be. */
async function startThread(folder: string, fence: Fence): Promise<Worker> {
  const program = createRequire(import.meta.url).resolve('#pglite-thread');
  setFlagsFromString(LATE_OPTIMISING);
  const resourceLimits = { maxYoungGenerationSizeMb: 8 };
  const thread = new Worker(program, {
    workerData: { folder, fence },
    execArgv: [],
    resourceLimits,
  });
  // A crash reaches the queries through their socket.
  thread.on('error', () => {});

  const [reason] = await once(thread, 'message').catch((error: unknown) => [messageOf(error)]);
  if (reason === null) return thread;

  throw new Error(
    `${folder} cannot be opened. Postgres says: ${reason}. ` +
      'Make room if the disk is full. If a file is damaged, restore a copy of the folder, or import its archives into a new one',
  );
}

async function endThread(thread: Worker): Promise<void> {
  thread.postMessage(null);
  await new Promise((resolve) => thread.once('exit', resolve));
}

/** Makes everything in a folder its owner's alone, and flushes it. The folder itself comes last. */
async function secure(folder: string): Promise<void> {
  const inside = (await readdir(folder, { recursive: true })).map((name) => join(folder, name));

  async function secureOne(path: string): Promise<void> {
    await chmod(path, (await stat(path)).isDirectory() ? 0o700 : 0o600);
    await flush(path);
  }
  for (const paths of chunked(inside, FLUSHES_AT_ONCE)) await Promise.all(paths.map(secureOne));
  await secureOne(folder);
}

/**
 * A new folder is made beside its place, so that a crash leaves none half made, and on a thread of its
 * own, whose memory is then free again.
 */
async function createFolder(folder: string, fence: Fence): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await endThread(await startThread(draft, fence));
  await secure(draft);
  await rename(draft, folder);
  await flush(dirname(folder));
}

/** Postgres inside this process. PGlite has no lock, so the caller must keep others out until `fence`. */
export async function openPglite(
  folder: string,
  fence = createFence(Number.MAX_SAFE_INTEGER),
): Promise<Database> {
  const major = (
    await readFile(join(folder, 'PG_VERSION'), 'utf8').catch(() => PGLITE_MAJOR)
  ).trim();
  if (major !== PGLITE_MAJOR) {
    throw new InputError(
      `${folder} holds Postgres ${major} data, and this Murmur opens ${PGLITE_MAJOR}. ` +
        'Archive its sweeps with the release that made it, and import them here.',
    );
  }

  if (!existsSync(folder)) await createFolder(folder, fence);
  else if ((await stat(folder)).mode & 0o077 && process.platform !== 'win32') await secure(folder);

  /** A thread that has crashed, as on a full disk, is replaced at the next query. */
  let running: Promise<Worker> | undefined;
  const forget = (): void => (running = undefined);

  function thread(): Promise<Worker> {
    return (running ??= startThread(folder, fence).then(
      (started) => started.once('exit', forget),
      (error: unknown) => {
        setTimeout(forget, RESTART_MS).unref();
        throw error;
      },
    ));
  }
  await thread();

  const db = databaseAt(thread);

  const upkeep = setInterval(() => {
    // A failure here shows in the next real query.
    for (const statement of UPKEEP) db.script(statement).catch(() => {});
  }, UPKEEP_MS);

  return {
    ...db,
    checkRoomToDelete: (sql, sweeps) => checkRoomToDelete(sql, folder, sweeps),
    reclaim: () => reclaim(db, folder),
    async close() {
      clearInterval(upkeep);
      await db.close();
      const last = await running?.catch(() => undefined);
      if (last) await endThread(last);
    },
  };
}
