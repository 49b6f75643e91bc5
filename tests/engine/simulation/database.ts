import { EventEmitter } from 'node:events';
import { PGlite } from '@electric-sql/pglite';
import { databaseAt } from '../../../adapters/postgres/pglite.js';

/** PGlite on this thread, where it reads the simulated clock and answers without a switch of threads. */
export async function openOnThisThread(folder: string) {
  const pglite = await PGlite.create(folder);
  const thread = Object.assign(new EventEmitter(), {
    async postMessage(messages: Uint8Array) {
      const parts: Buffer[] = [];
      await pglite.execProtocolRawStream(messages, {
        onRawData: (bytes) => parts.push(Buffer.from(bytes)),
      });
      thread.emit('message', Buffer.concat(parts));
    },
  });

  const db = databaseAt(async () => thread as never);
  return { ...db, close: () => db.close().then(() => pglite.close()) };
}
