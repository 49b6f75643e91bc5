import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';

const manifestSchema = z.object({ name: z.string(), version: z.string(), license: z.string() });

const PACKAGE_FOLDER = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE = /^(licen[cs]e|copying|notice)/i;

async function licenceOf(folder: string): Promise<string> {
  const manifest = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const { name, version, license } = manifestSchema.parse(manifest);

  const all = await readdir(folder);
  const notices = all.filter((file) => NOTICE.test(file));
  // A package without such a file has its licence in its README.
  const files = notices.length > 0 ? notices : all.filter((file) => /^readme/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(join(folder, file), 'utf8')));
  return [`==== ${name} ${version} (${license}) ====`, ...texts].join('\n\n');
}

/** The licences and notices of the packages that these files belong to, as one text. */
export async function licencesOf(files: string[]): Promise<string> {
  const folders = files.flatMap(
    (file) => PACKAGE_FOLDER.exec(file.replaceAll('\\', '/'))?.[0] ?? [],
  );
  const licences = await Promise.all([...new Set(folders)].sort().map(licenceOf));
  return ["Murmur's bundle holds code from these packages.", ...licences].join('\n\n');
}
