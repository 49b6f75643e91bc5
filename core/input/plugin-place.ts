/** A stack's frames, and the line with which Node heads an error in linking, but not `at async`. */
const FRAME = /^(?: +at (?!async )(?:[^(\n]*\()?)?(?:file:\/\/)?(\/.+?\.[cm]?[jt]s):(\d+)/gm;

const ownFolder = decoded(new URL('..', import.meta.url).pathname);
const folders = new Set<string>();

function decoded(path: string): string {
  return path.replace(/(%[\dA-F]{2})+/g, (escaped) =>
    Buffer.from(escaped.replaceAll('%', ''), 'hex').toString(),
  );
}

export function addPluginFolder(folder: string): void {
  folders.add(`${folder}/`);
}

function isPlugins(file: string): boolean {
  const inside = (folder: string): boolean =>
    file.startsWith(folder) && !file.slice(folder.length).includes('node_modules/');
  return !file.startsWith(ownFolder) && [...folders].some(inside);
}

/** `FILE:LINE` of the innermost plugin code that was running when the error was made, if any was. */
export function pluginPlaceOf(error: object): string | undefined {
  if (folders.size === 0 || !('stack' in error)) return undefined;

  for (const [, path = '', line] of String(error.stack).matchAll(FRAME)) {
    if (isPlugins(decoded(path))) return `${decoded(path)}:${line}`;
  }
  return undefined;
}
