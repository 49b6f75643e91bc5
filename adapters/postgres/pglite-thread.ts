// Runs PGlite beside the main thread, and answers it in Postgres's wire protocol.
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

const folder: string = workerData;

// The system caches the files too, so Postgres's own cache is half the usual size.
const startParams = PGlite.defaultStartParams.toSpliced(1, 0, '-c', 'shared_buffers=64MB');
const db = await PGlite.create(folder, { startParams });

/** How an ErrorResponse begins after which a server would have ended the session. */
const FATAL = ['SFATAL\0VFATAL\0', 'SPANIC\0VPANIC\0'];

/** PGlite would go on after such an error, and never answer again. */
function endOnFatal(part: Buffer): void {
  const at = Math.max(...FATAL.map((severity) => part.indexOf(severity)));
  if (at < 0) return;

  const [, message] = /\0M([^\0]*)/.exec(part.toString('utf8', at)) ?? [];
  // PGlite would catch an error that was thrown here.
  parentPort?.postMessage(message ?? 'a fatal error');
  process.exit(1);
}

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
parentPort?.postMessage('ready');
