import { execFile } from 'node:child_process';
import { mkdir, rename, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** An ext4 file system on a loop device. Its image holds only what the system has sent to the disk. */
export async function mountDisk(folder: string, megabytes: number) {
  const [image, copy, path] = ['disk.img', 'copy.img', 'disk'].map((name) => join(folder, name));
  // A journal that is written every second often has a file's name and not yet its content.
  const mount = () => run('mount', ['-o', 'loop,commit=1', image, path]);
  const unmount = () => run('umount', [path]);
  const changedAt = async () => (await stat(image, { bigint: true })).mtimeNs;

  await mkdir(path);
  await run('mkfs.ext4', ['-qE', 'lazy_itable_init=0,lazy_journal_init=0', image, `${megabytes}M`]);
  await mount();

  return {
    path,
    unmount,

    /** Keeps what is on the disk now, has `kill` end whatever uses it, and starts again from that. */
    async cutPower(kill: () => Promise<unknown>) {
      // A copy during which the disk was written shows a state that it never had.
      for (let before = -1n; before !== (await changedAt());) {
        before = await changedAt();
        await setTimeout(20);
        await run('cp', ['--sparse=always', image, copy]);
      }
      await kill();
      await unmount();
      await rename(copy, image);
      await mount();
    },
  };
}
