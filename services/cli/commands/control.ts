import { createInterface } from 'node:readline/promises';
import { InputError } from '../../../core/input/errors.js';
import { parseInput } from '../../../core/input/parse-input.js';
import { limitChangesSchema } from '../../../core/sweep/file.js';
import type { Status } from '../../../core/views/status.js';
import { pagesOf } from '../../client/pages.js';
import { resume } from '../../client/run-sweep.js';
import { attend, type AttendFlags } from '../attend.js';
import type { JsonFlag } from '../flags.js';
import { print } from '../output.js';
import { progressText, statusText } from '../print/status.js';
import type { Program } from '../program.js';

async function confirmRemoval(status: Status): Promise<void> {
  const loss = `This deletes sweep "${status.name}" (${progressText(status)}) with every reply and score, for good.`;
  if (!process.stdin.isTTY) throw new InputError(`${loss} Add --yes to do it.`);

  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = await terminal
    .question(`${loss}\nType its name to do it: `)
    .finally(() => terminal.close());
  if (typed.trim() !== status.name) throw new InputError('Nothing was removed.');
}

export function controlCommands(program: Program): void {
  program
    .command('pause')
    .description('stop asking models; calls in flight finish and are stored')
    .argument('<sweep>')
    .withSweeps((murmur, sweep: string) => murmur.pause(sweep), statusText);

  program
    .command('resume')
    .description('go on with a sweep, and retry its failed episodes from their last stored reply')
    .argument('<sweep>')
    .pairs('--limit', 'a new limit on calls, tokens or cost; null lifts it')
    .option('--detach', 'start it and return')
    .withSweeps(async (murmur, sweep: string, flags: AttendFlags) => {
      const limits = parseInput(limitChangesSchema, flags.limit ?? {}, (path) => [
        '--limit',
        ...path,
      ]);
      await attend(murmur, await resume(murmur, await murmur.status(sweep), limits), flags);
    });

  program
    .command('abandon')
    .description('give up on episodes for good, so that the sweep can complete without them')
    .argument('<sweep>')
    .argument('[episodes...]')
    .option('--failed', 'all that have failed')
    .withSweeps(async (murmur, sweep: string, episodes: string[], flags: { failed?: boolean }) => {
      if (episodes.length === 0 && !flags.failed)
        throw new InputError('name the episodes, or add --failed');

      if (flags.failed) {
        const pages = pagesOf((after) => murmur.episodes(sweep, { filter: 'failed', after }));
        for await (const page of pages) {
          const failed = page.episodes.filter(({ status }) => status === 'failed');
          episodes.push(...failed.map(({ episode }) => episode));
        }
      }
      for (const episode of episodes) await murmur.abandon(sweep, episode);
      return murmur.status(sweep);
    }, statusText);

  program
    .command('remove')
    .description('delete a sweep with its log and its rows')
    .argument('<sweep>')
    .option('-y, --yes', 'do not ask')
    .withSweeps(async (murmur, sweep: string, flags: JsonFlag & { yes?: boolean }) => {
      if (!flags.yes) await confirmRemoval(await murmur.status(sweep));
      print(flags, await murmur.remove(sweep), ({ removed }) => `Removed ${removed}.`);
    });
}
