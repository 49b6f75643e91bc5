import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { NotFoundError, suggest } from '../../core/input/errors.js';

const EXAMPLES = fileURLToPath(new URL('../../../examples', import.meta.url));
const FOLDERS = ['starters', 'gallery', 'episodes'] as const;

/** A starter's data and schema lie above it in the package, and beside it in the user's folder. */
const COMPANION = /\.\.\/\S+/g;

/** A sweep file that comes with Murmur: a study's, or one of the gallery, which is a protocol or has an episode in Python. */
export interface Starter {
  name: string;
  folder: (typeof FOLDERS)[number];
  /** The first question in the file's opening comment. */
  asks: string;
}

export interface StarterFiles {
  text: string;
  /** The files that the text names, which belong beside it. */
  companions: { name: string; content: Buffer }[];
}

const textOf = (folder: string, name: string): Promise<string> =>
  readFile(join(EXAMPLES, folder, `${name}.yaml`), 'utf8');

export async function listStarters(): Promise<Starter[]> {
  const found: Starter[] = [];

  for (const folder of FOLDERS) {
    const files = (await readdir(join(EXAMPLES, folder))).filter((file) => file.endsWith('.yaml'));
    for (const name of files.map((file) => basename(file, '.yaml')).sort()) {
      const text = (await textOf(folder, name)).replace(/\s*\n#\s*/g, ' ');
      found.push({ name, folder, asks: /[A-Z][^.?]*\?/.exec(text)?.[0] ?? '' });
    }
  }
  return found;
}

export async function readStarter(name: string): Promise<StarterFiles> {
  const known = await listStarters();
  const folder = known.find((starter) => starter.name === name)?.folder;
  if (!folder) {
    const names = known.map((starter) => starter.name);
    throw new NotFoundError(`there is no study or experiment "${name}"; ${suggest(name, names)}`);
  }

  const text = await textOf(folder, name);
  const code = folder === 'episodes' ? [`${name}.py`] : [];
  const paths = [...code, ...(text.match(COMPANION) ?? [])];
  const companions = paths.map(async (path) => ({
    name: basename(path),
    content: await readFile(join(EXAMPLES, folder, path)),
  }));
  return {
    text: text.replace(COMPANION, (path) => basename(path)),
    companions: await Promise.all(companions),
  };
}
