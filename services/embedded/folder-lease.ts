// Keeps two machines out of one folder where file locks do not reach from one to the other, as on NFS
// with `nolock` or Lustre with `localflock`.
//
// `lease/` holds one empty file, whose name says who has the folder. Taking, renewing and releasing
// are each a rename of that file. The file server decides a rename, so it fails if anybody has moved
// the file since it was seen, whatever a client has cached.
//
// A holder that dies leaves its name behind. Its own machine can tell that it is gone. Any other takes
// over when the name has stood still for a whole term, by its own clock. A holder that was only frozen
// or cut off has stopped writing well before that: the database waits at a fence, which each renewal
// moves on and a failed one closes.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { greatest } from 'd3-array';
import { z } from 'zod';
import { processStart } from '../../adapters/files/process-start.js';
import { createFence, moveFence, type Fence } from '../../adapters/postgres/fence.js';
import { codeOf, InputError } from '../../core/input/errors.js';
import { sleep } from '../../engine/repeat.js';
import type { Timing } from '../../engine/timing.js';

const FREE = 'free';
const POLL_MS = 100;
const BOOT_ID = '/proc/sys/kernel/random/boot_id';

export const holderSchema = z.object({
  machine: z.string(),
  /** Tells machines of one name apart, on a system that numbers its starts. */
  boot: z.string(),
  pid: z.coerce.number(),
});
export type Holder = z.infer<typeof holderSchema>;

const markSchema = holderSchema.extend({
  start: z.string(),
  /** That of the folder, which a copy of it does not share. */
  inode: z.string(),
  id: z.string(),
  /** By the holder's clock, in epoch milliseconds. */
  renewed: z.coerce.number(),
  /** How long it may be silent, in milliseconds. */
  term: z.coerce.number(),
});
type Mark = z.infer<typeof markSchema>;

export interface FolderLease {
  fence: Fence;
  /** Whether the folder was moved, or another machine has taken it over. */
  isLost(): boolean;
  /** Resolves once it is lost or released. */
  ended: Promise<void>;
  release(): Promise<void>;
}

export function thisProcess(): Holder {
  const boot = existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8').slice(0, 8) : '';
  return { machine: hostname(), boot, pid: process.pid };
}

function nameOf(mark: Mark): string {
  const fields = Object.entries(mark).map(([key, value]): [string, string] => [key, `${value}`]);
  return new URLSearchParams(fields).toString();
}

const markIn = (name: string): Mark | undefined =>
  markSchema.safeParse(Object.fromEntries(new URLSearchParams(name))).data;

/** Whether this machine can tell that a mark's process does not have this folder. */
function isVoid(mark: Mark, own: Holder, inode: string): boolean {
  if (mark.machine !== own.machine) return false;
  if (mark.boot !== own.boot) return mark.renewed < Date.now() - uptime() * 1000;
  return mark.inode !== inode || processStart(mark.pid) !== mark.start;
}

/** False if somebody else has moved the file. */
async function move(folder: string, from: string, to: string): Promise<boolean> {
  try {
    await rename(join(folder, from), join(folder, to));
    return true;
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    // NFS sends a rename again when its answer is lost, and then reports that the second one failed.
    return existsSync(join(folder, to));
  }
}

/** The folder appears with its file in it. The rename fails if another process was quicker. */
async function createFree(folder: string, strays: string[]): Promise<void> {
  const unknown = strays.find((name) => !name.startsWith('.'));
  if (unknown)
    throw new InputError(`${join(folder, unknown)} is no file of this release; move it away`);
  for (const name of strays) await rm(join(folder, name), { force: true });

  const draft = await mkdtemp(`${folder}.`);
  await writeFile(join(draft, FREE), '', { mode: 0o600 });
  await rename(draft, folder).catch(() => rm(draft, { recursive: true }));
}

function renewUntilReleased(
  folder: string,
  taken: Mark,
  { renewal, folder: term }: Timing,
): FolderLease {
  const trustOf = ({ renewed }: Mark): number => renewed + term / 4;
  const fence = createFence(trustOf(taken));
  const releasing = new AbortController();
  let isLost = false;

  async function renew(): Promise<void> {
    let mark = taken;

    while (!isLost && !releasing.signal.aborted) {
      await sleep(renewal, releasing.signal);
      const next = { ...mark, renewed: Date.now() };
      // Any other failure, such as a file server that is away, leaves the fence where it is.
      const isRenewed = await move(folder, nameOf(mark), nameOf(next)).catch(() => null);

      if (isRenewed) mark = next;
      isLost = isRenewed === false;
      moveFence(fence, isLost ? null : trustOf(mark));
    }
    if (!isLost) await move(folder, nameOf(mark), FREE).catch(() => {});
  }
  const renewing = renew();

  return {
    fence,
    isLost: () => isLost,
    ended: renewing,
    release: () => (releasing.abort(), renewing),
  };
}

/**
 * Gives the lease on `home`, or else the holder that was seen to renew it. `onSilence` hears once of a
 * holder whose term has to be waited out.
 */
export async function takeFolderLease(
  home: string,
  timing: Timing,
  onSilence: (holder: Holder, milliseconds: number) => void,
  own: Holder = thisProcess(),
): Promise<FolderLease | Holder> {
  const folder = join(home, 'lease');
  const id = randomUUID().slice(0, 8);
  const start = processStart(own.pid) ?? '';
  const inode = `${(await stat(home, { bigint: true })).ino}`;
  let watched: { marks: string; since: number; isTold: boolean } | undefined;

  for (; ; await setTimeout(POLL_MS)) {
    // A folder that was copied over another may have several files, which must all be taken.
    const listed = existsSync(folder) ? (await readdir(folder)).sort() : [];
    const names = listed.filter((name) => name === FREE || markIn(name));
    if (names.length === 0) await createFree(folder, listed);

    const others = names
      .flatMap((name) => markIn(name) ?? [])
      .filter((other) => other.id !== id && !isVoid(other, own, inode));
    const mark = greatest(others, ({ renewed }) => renewed);

    if (mark) {
      const marks = others.map(nameOf).join();
      watched ??= { marks, since: performance.now(), isTold: false };
      if (watched.marks !== marks) return mark;

      const silence = performance.now() - watched.since;
      if (!watched.isTold && silence > mark.term / 16) {
        watched.isTold = true;
        onSilence(mark, mark.term - silence);
      }
      if (silence < mark.term) continue;
    }

    const taken = { ...own, start, inode, id, renewed: Date.now(), term: timing.folder };
    let isTaken = names.length > 0;
    for (const name of names) isTaken &&= await move(folder, name, nameOf(taken));
    if (isTaken) return renewUntilReleased(folder, taken, timing);
  }
}
