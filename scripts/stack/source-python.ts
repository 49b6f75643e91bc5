import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { VERSION } from '../../core/version.js';
import { pythonTools } from './python-tools.js';

/** The variables under which Murmur plays episodes with the checkout's own package. It writes in `folder`. */
export async function sourcePython(folder: string): Promise<Record<string, string>> {
  const tools = await pythonTools();
  const metadata = join(folder, 'site', `murmur_sim-${VERSION}.dist-info`);
  await mkdir(metadata, { recursive: true });
  await writeFile(join(metadata, 'METADATA'), `Name: murmur-sim\nVersion: ${VERSION}\n`);

  return {
    MURMUR_PYTHON: join(tools, 'bin/python'),
    PYTHONPATH: [resolve('python/src'), join(folder, 'site')].join(delimiter),
    PYTHONPYCACHEPREFIX: join(tools, 'bytecode'),
  };
}
