import { runSweep } from '../../services/client/run-sweep.js';
import { cluster } from '../support/cluster.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { workspace, type Workspace } from '../support/murmur.js';
import { configFor, writeSweep } from '../support/sweeps.js';

export type Mode = 'embedded' | 'cluster';

/** Murmur in one mode with a scripted model server, for all the tests of a file. */
export function useSite(mode: Mode) {
  const site = {
    mode,
    server: undefined as unknown as ModelServer,
    space: undefined as unknown as Workspace,

    /** Writes a sweep as `writeSweep` does, and runs it to its end. */
    async run(...sweep: [name: string, study: Parameters<typeof writeSweep>[2], changes?: object]) {
      const file = await writeSweep(site.space, sweep[0], sweep[1], { ...sweep[2] });
      return site.space.withApi((api) => runSweep(api, `${site.space.folder}/${file}`));
    },
  };

  beforeAll(async () => {
    site.server = await startModelServer();
    const config = configFor(site.server, { prices: { small: { input: 2, output: 10 } } });

    Object.assign(config.endpoints, { ollama: { urls: [site.server.ollamaUrl] } });

    site.space = await (mode === 'cluster' ? cluster(config) : workspace(config));
    if (mode === 'embedded') await site.space.hold();
  }, 300_000);
  beforeEach(() => site.server.reset());
  afterAll(async () => {
    await site.space?.close();
    await site.server.stop();
  });

  return site;
}
export type Site = ReturnType<typeof useSite>;

/** Holds every call after the first `count` at the server, until the returned function is called. */
export function holdAfter(server: ModelServer, count: number) {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  server.script.delay = () => (server.counts.calls > count ? released : 0);
  return release;
}
