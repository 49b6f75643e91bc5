// Runs PGlite beside the main thread, and answers it in Postgres's wire protocol.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { messageOf } from '../../core/input/errors.js';
import { passFence, type Fence } from './fence.js';
import { PgliteFiles } from './pglite-files.js';

const { folder, fence }: { folder: string; fence: Fence } = workerData;

const SETTINGS = [
  // The system caches the files too, so Postgres's own cache is half the usual size.
  'shared_buffers=64MB',
  // In PGlite every other method does nothing.
  'wal_sync_method=fsync',
  // Nothing replicates it, and a table can then be rewritten without a second copy in the log.
  'wal_level=minimal',
  'max_wal_senders=0',
];
const NEVER_FLUSH = '-F';
/** Making a folder starts Postgres several times, and needs no cache to speak of. */
const initDbStartParams = ['-c', 'shared_buffers=8MB'];

/** How an ErrorResponse begins after which a server would have ended the session. */
const FATAL = ['SFATAL\0VFATAL\0', 'SPANIC\0VPANIC\0'];

/** PGlite would catch an error that was thrown, go on, and never answer again. */
function end(reason: string): never {
  parentPort?.postMessage(reason);
  process.exit(1);
}

function endOnFatal(part: Buffer): void {
  const at = Math.max(...FATAL.map((severity) => part.indexOf(severity)));
  if (at >= 0) end(/\0M([^\0]*)/.exec(part.toString('utf8', at))?.[1] ?? 'a fatal error');
}

function keepToFence(): void {
  if (!passFence(fence)) end('its folder was moved, or another machine has taken it over');
}

async function start(): Promise<PGlite> {
  // A power cut can leave Postgres's own lock file empty, which it then refuses to replace.
  keepToFence();
  rmSync(join(folder, 'postmaster.pid'), { force: true });

  const startParams = [
    ...PGlite.defaultStartParams.filter((param) => param !== NEVER_FLUSH),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ];
  let reason: string | undefined;
  function onStderr(line: string): boolean {
    reason ??= /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
    return false;
  }

  const fs = new PgliteFiles(folder, keepToFence);
  return PGlite.create({ fs, startParams, initDbStartParams, onStderr }).catch((error: unknown) =>
    end(reason?.replaceAll(PGlite.paths.PGDATA, folder) ?? messageOf(error)),
  );
}

const db = await start();

async function answer(messages: Uint8Array | null): Promise<void> {
  if (messages) {
    // `execProtocolRaw` also parses every row that it returns, and keeps them all for ever.
    const parts: Buffer[] = [];
    await db.execProtocolRawStream(messages, {
      onRawData(bytes) {
        const part = Buffer.from(bytes);
        endOnFatal(part);
        parts.push(part);
      },
    });
    return parentPort?.postMessage(new Uint8Array(Buffer.concat(parts)));
  }

  await db.close();
  parentPort?.close();
}

// The client waits for each answer before it asks again, so these never overlap.
parentPort?.on('message', (messages: Uint8Array | null) => void answer(messages));
parentPort?.postMessage(null);
