import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire, register } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from '../../core/input/errors.js';
import { addPluginFolder } from '../../core/input/plugin-place.js';
import { NO_HOSTS } from '../../core/python/hosts.js';
import { studyFlaws } from '../../core/study/flaws.js';
import type { Study } from '../../core/study/study.js';
import { builtInStudies } from '../../studies/index.js';

/** A plugin module's default export. */
export interface Plugin {
  games?: NonNullable<Parameters<typeof builtInStudies>[0]>;
  studies?: Study[];
}

const ownStudies = new WeakSet<Study>();

/** Whether no plugin supplied this study, or a game of it. */
export function isBuiltIn(study: Study): boolean {
  return ownStudies.has(study);
}

let isHooked = false;

function hookImports(): void {
  if (isHooked) return;
  isHooked = true;

  const data = pathToFileURL(createRequire(import.meta.url).resolve('murmur-sim')).href;
  try {
    register(new URL('plugin-hooks.js', import.meta.url), { data });
  } catch {
    // A host that loads modules itself, as Jest does, refuses hooks and resolves by its own rules.
  }
}

/** Node tells a program nothing of where a module's syntax is wrong, but `--check` prints it. */
function withSyntaxPlace(error: unknown, path: string): unknown {
  if (!(error instanceof SyntaxError)) return error;

  const { stderr } = spawnSync(process.execPath, ['--input-type=module', '--check'], {
    input: readFileSync(path),
    encoding: 'utf8',
  });
  const line = /^\[stdin\]:(\d+)/m.exec(stderr)?.[1];
  return line ? `${error.message} (${path}:${line})` : error;
}

async function loadPlugin(specifier: string, folder: string): Promise<Plugin> {
  const isFile = /^[./]|\.[cm]?js$/.test(specifier);
  const from = resolve(folder, 'murmur.yaml');
  const path = isFile ? resolve(folder, specifier) : createRequire(from).resolve(specifier);
  if (!existsSync(path)) throw new Error(`there is no file ${path}`);

  hookImports();
  addPluginFolder(dirname(realpathSync(path)));
  const { default: plugin }: { default?: Plugin } = await import(pathToFileURL(path).href).catch(
    (error: unknown) => Promise.reject(withSyntaxPlace(error, path)),
  );
  const lists = [plugin?.games, plugin?.studies].filter((list) => list !== undefined);
  if (!plugin || lists.length === 0 || !lists.every(Array.isArray)) {
    throw new Error('its default export must be { games: [...] }, { studies: [...] } or both');
  }

  const flaws = (plugin.studies ?? []).flatMap(studyFlaws);
  if (flaws.length > 0) throw new Error(flaws.join('; '));
  return plugin;
}

/** The built-in studies with the plugins' games, and the plugins' own studies. */
export async function loadStudies(
  specifiers: string[],
  folder: string,
  hosts = NO_HOSTS,
): Promise<Study[]> {
  const games: NonNullable<Plugin['games']> = [];
  const own: Study[] = [];
  const builtIn = builtInStudies([], hosts);
  for (const study of builtIn) ownStudies.add(study);
  let studies = builtIn;

  for (const [at, specifier] of specifiers.entries()) {
    try {
      const plugin = await loadPlugin(specifier, folder);
      games.push(...(plugin.games ?? []));
      own.push(...(plugin.studies ?? []));
      studies = [...(games.length > 0 ? builtInStudies([...games], hosts) : builtIn), ...own];

      const twin = studies.find(
        ({ name }, index) => studies.findIndex((s) => s.name === name) < index,
      );
      if (twin) throw new Error(`there already is a study "${twin.name}"`);
    } catch (error) {
      const message = `${specifier} cannot be loaded: ${messageOf(error).split('\n')[0]}`;
      throw new InputError({ path: ['plugins', at], message });
    }
  }
  return studies;
}
