import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { codeOf, InputError, messageOf } from '../../../core/input/errors.js';
import { listStarters, readStarter, type Starter } from '../../setup/starters.js';
import { jsonFlag, type JsonFlag } from '../flags.js';
import { MURMUR, print } from '../output.js';

const FOLDERS = {
  starters: 'Studies',
  gallery: 'Known experiments, each a protocol that you can edit',
  episodes: 'Experiments in Python',
};

/** Programs rely on getting this one when they give no name. */
const DEFAULT = 'network-games';

interface Started {
  written: string[];
  /** Files of the same name that were there already. */
  kept: string[];
}

/** False, and nothing is written, if the name is taken. */
async function create(file: string, content: string | Buffer): Promise<boolean> {
  try {
    await writeFile(file, content, { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw new InputError({ file, message: `cannot be written: ${messageOf(error)}` });
  }
}

async function init(name: string): Promise<Started> {
  const file = `${name}.yaml`;
  const { text, companions } = await readStarter(name);
  if (!(await create(file, text))) {
    throw new InputError({ file, message: 'is already there; rename it, or use another folder' });
  }

  const started: Started = { written: [file], kept: [] };
  for (const companion of companions) {
    const isNew = await create(companion.name, companion.content);
    started[isNew ? 'written' : 'kept'].push(companion.name);
  }
  return started;
}

function startedText({ written, kept }: Started): string {
  return [
    `Wrote ${written.join(', ')}.`,
    ...kept.map((file) => `Kept the ${file} that was here; ${written[0]} uses it.`),
    `Next: ${MURMUR} plan ${written[0]}`,
  ].join('\n');
}

function listText(known: Starter[]): string {
  const width = Math.max(...known.map(({ name }) => name.length));
  const sections = Object.entries(FOLDERS).map(([folder, title]) => {
    const own = known.filter((starter) => starter.folder === folder);
    return [`${title}:`, ...own.map(({ name, asks }) => `  ${name.padEnd(width)}  ${asks}`)];
  });
  return [...sections.map((lines) => lines.join('\n')), `Write one: ${MURMUR} init NAME`].join(
    '\n\n',
  );
}

export function initCommand(program: Command): void {
  program
    .command('init')
    .description('write a commented sweep file and its data into this folder')
    .argument(
      '[name]',
      `a study or a known experiment; without one, lists them and writes ${DEFAULT}`,
    )
    .option('--list', 'list them, and write nothing')
    .addOption(jsonFlag())
    .action(async (name: string | undefined, flags: JsonFlag & { list?: boolean }) => {
      const known = await listStarters();
      if (flags.list) return print(flags, known, listText);

      try {
        print(flags, await init(name ?? DEFAULT), startedText);
      } finally {
        if (name === undefined && !flags.json) print(flags, known, (all) => `\n${listText(all)}`);
      }
    });
}
