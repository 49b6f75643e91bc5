import type { FolderLine } from '../embedded/folder.js';
import { createApiClient, type Api } from './api.js';
import { askThrough, type Ask } from './ask.js';
import { createHttp } from './http.js';
import { clusterLine, type Line } from './line.js';

export interface Murmur extends Api {
  /** In embedded mode this stops the sweeps that this process runs, after their calls in flight. */
  close(): Promise<void>;
  /** For the Python bridge, which passes on every operation. */
  ask: Ask;
  line: Line;
  /** Undefined on a cluster. */
  folder: FolderLine | undefined;
}

/** The cluster at `MURMUR_URL`, or else the embedded folder, which opens at the first request. */
export async function connect(env: NodeJS.ProcessEnv = process.env): Promise<Murmur> {
  const url = env.MURMUR_URL?.trim();
  const folder = url ? undefined : await (await import('../embedded/folder.js')).openFolder(env);
  const line = folder ?? clusterLine(url ?? '', env.MURMUR_TOKEN?.trim());
  const http = createHttp(line);
  const ask = askThrough(http.json);

  return { ...createApiClient(ask, http), ask, line, folder, close: http.close };
}
