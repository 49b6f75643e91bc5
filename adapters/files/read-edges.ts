import type { DataFile } from '../../core/items/data-file.js';
import type { Disk } from './disk.js';
import { isTable, readData } from './read-data.js';
import { readText } from './read-yaml.js';

/**
 * An edge list's rows. Beside any table, it may be plain text as networkx and SNAP write it: two nodes to
 * a line, and comments after # or %.
 */
export async function readEdges(path: string, disk: Disk): Promise<DataFile[]> {
  if (isTable(path)) return readData(path, disk);

  const rows = (await readText(path, disk)).split('\n').flatMap((written, at) => {
    const text = written.replace(/^\s*%.*|(^|\s)#.*|\{.*/, '').trim();
    const cells = text.split(/[\t,;]/.test(text) ? /\s*[\t,;]\s*/ : /\s+/);
    return text === '' ? [] : [{ line: at + 1, cells }];
  });
  return [{ kind: 'grid', path, group: null, rows }];
}
