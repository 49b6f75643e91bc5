import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { chmod, open, readdir, readlink, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { codeOf } from '../../core/input/errors.js';
import { digest } from '../../core/values/hash.js';
import { flush, makeFolder } from './flush.js';
import { processStart } from './process-start.js';

/** A process id means nothing on another machine that shares the folder. */
const MACHINE = digest(hostname(), 8);
const DRAFT = new RegExp(String.raw`^\.murmur\.${MACHINE}\.(\d+)\.\w+\.part$`);

function draftBeside(path: string): string {
  return join(dirname(path), `.murmur.${MACHINE}.${process.pid}.${randomUUID().slice(0, 8)}.part`);
}

/** Makes the folder, and clears it of the drafts of processes that were killed. */
async function prepare(folder: string): Promise<void> {
  await makeFolder(folder);

  for (const name of await readdir(folder)) {
    const [, pid] = DRAFT.exec(name) ?? [];
    // In a shared folder it may be somebody else's.
    if (pid && processStart(Number(pid)) === undefined)
      await rm(join(folder, name)).catch(() => {});
  }
}

/** A link stays a link, and what it points to is replaced. */
async function targetOf(path: string): Promise<string> {
  const linked = await readlink(path).catch(() => undefined);
  if (linked === undefined) return resolve(path);

  // A circle of links is an error, and one to a file that is yet to be made is not.
  return realpath(path).catch(async (error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
    return targetOf(resolve(await realpath(dirname(path)), linked));
  });
}

/**
 * Gives files new contents, so that a kill or a power cut leaves each as it was or whole. None changes
 * until all are on the disk, and they then change at one go, in order. A file keeps its mode.
 */
export async function replaceFiles(
  files: Iterable<[path: string, content: string | AsyncIterable<Uint8Array>]>,
): Promise<void> {
  const drafts = await Promise.all(
    Array.from(files, async ([given, content]) => {
      const path = await targetOf(given);
      return { path, content, draft: draftBeside(path) };
    }),
  );
  const folders = new Set(drafts.map(({ path }) => dirname(path)));

  try {
    for (const folder of folders) await prepare(folder);

    for (const { path, content, draft } of drafts) {
      const { mode } = (await stat(path).catch(() => null)) ?? {};
      await writeFile(draft, content, { flag: 'wx', mode, flush: true });
      if (mode !== undefined) await chmod(draft, mode);
    }
    for (const { draft, path } of drafts) renameSync(draft, path);
    for (const folder of folders) await flush(folder);
  } catch (error) {
    await Promise.allSettled(drafts.map(({ draft }) => rm(draft)));
    throw error;
  }
}

/**
 * `replaceFiles` for one file that takes long to make. It gathers in a file that has no name, so that
 * a process which is killed meanwhile leaves nothing behind.
 */
export async function replaceFile(
  path: string,
  write: (out: Writable) => Promise<void>,
): Promise<void> {
  const draft = draftBeside(await targetOf(path));
  await prepare(dirname(draft));
  const nameless = await open(draft, 'wx+', 0o600);

  try {
    await rm(draft);
    const out = new Writable({
      write: (chunk, _encoding, done) => nameless.appendFile(chunk).then(() => done(), done),
    });
    await Promise.all([finished(out), write(out).then(() => out.end())]);
    await replaceFiles([[path, nameless.createReadStream({ start: 0, highWaterMark: 2 ** 20 })]]);
  } finally {
    await nameless.close();
  }
}
