// Module hooks, which let a plugin be a lone file: it needs no package.json and no node_modules.
import { readFile } from 'node:fs/promises';
import type { InitializeHook, ResolveHook } from 'node:module';
import { compileFunction } from 'node:vm';

const OWN_FOLDER = new URL('../..', import.meta.url).href;

let murmurUrl: string;

export const initialize: InitializeHook<string> = (url) => {
  murmurUrl = url;
};

async function isCommonJs(url: string): Promise<boolean> {
  const source = await readFile(new URL(url), 'utf8');
  try {
    return Boolean(compileFunction(source));
  } catch {
    return false;
  }
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  // The Murmur that is running, however it was installed.
  if (specifier === 'murmur-sim') return { url: murmurUrl, shortCircuit: true };

  // `npm init` declares a project to be CommonJS, so a user's file is taken for what it holds.
  const found = await next(specifier, context);
  const { url, format } = found;
  const isUsers = !url.includes('/node_modules/') && !url.startsWith(OWN_FOLDER);
  const inDoubt = isUsers && format !== 'module' && /^file:.*\.js$/.test(url);

  return inDoubt && !(await isCommonJs(url)) ? { ...found, format: 'module' } : found;
};
