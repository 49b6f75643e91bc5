import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { VERSION } from '../../core/version.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** Where an analysis's code can be. An installation has the bundle, the modules, or both. */
const FOLDERS = ['bundle', 'adapters', 'analysis', 'core', 'engine', 'report', 'stats', 'studies'];

async function codeFiles(root: string): Promise<string[]> {
  const files: string[] = [];
  for (const folder of FOLDERS.map((name) => join(root, name)).filter(existsSync)) {
    const names = (await readdir(folder, { recursive: true })).filter((name) =>
      /(?<!\.d)\.[jt]s$/.test(name),
    );
    files.push(...names.sort().map((name) => join(folder, name)));
  }

  // The bundle holds the libraries. Without it, the manifest and npm's record say which they are.
  const manifest = createRequire(import.meta.url).resolve('murmur-sim/package.json');
  const installed = join(manifest, '../node_modules/.package-lock.json');
  return [...files, manifest, ...[installed].filter(existsSync)];
}

function digestOf(files: string[]): string {
  const hash = createHash('sha256').update(`${VERSION} ${process.version}`);
  for (const file of files) hash.update(readFileSync(file));
  return hash.digest('hex');
}

/**
 * Gives a digest of Murmur's code and Node's version. Once a file has been written since `started`,
 * the disk no longer tells what this process runs, and it gives undefined.
 */
export function codeVersion(
  root = ROOT,
  started = performance.timeOrigin,
): () => Promise<string | undefined> {
  let files: Promise<string[]> | undefined;
  let version: string | undefined;

  async function read(): Promise<string | undefined> {
    const all = await (files ??= codeFiles(root));
    version ??= digestOf(all);
    const stats = await Promise.all(all.map((file) => stat(file)));
    return stats.every(({ ctimeMs }) => ctimeMs < started) ? version : undefined;
  }
  // A build removes files before it writes them.
  return () => read().catch(() => undefined);
}
