import type { FolderLine } from '../embedded/folder.js';
import { createApiClient, type Api } from './api.js';
import { createHttp } from './http.js';
import { clusterLine, type Line } from './line.js';
import type { Send } from './methods.js';

export interface Murmur extends Api {
  /** In embedded mode this stops the sweeps that this process runs, after their calls in flight. */
  close(): Promise<void>;
  /** For the Python bridge, which passes on every operation. */
  send: Send;
  line: Line;
  /** Undefined on a cluster. */
  folder: FolderLine | undefined;
}

/** The cluster at `MURMUR_URL`, or else the embedded folder, which opens at the first request. */
export async function connect(env: NodeJS.ProcessEnv = process.env): Promise<Murmur> {
  const url = env.MURMUR_URL?.trim();
  const folder = url ? undefined : await (await import('../embedded/folder.js')).openFolder(env);
  const line = folder ?? clusterLine(url ?? '', env.MURMUR_TOKEN?.trim());
  const http = createHttp(line, '; check MURMUR_URL and "murmur serve api"');
  const close = (): Promise<void> => http.close().then(line.close);

  return { ...createApiClient(http), send: http.json, line, folder, close };
}
