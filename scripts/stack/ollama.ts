import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cached } from './cache.js';
import { condaEnvironment } from './conda.js';
import { freePort } from './free-port.js';
import { importModels } from './import-models.js';
import { launch, type Running } from './launch.js';
import { createService, type Service, type ServiceOptions } from './service.js';

/** Ollama on the CPU, with the models of infra/stack/models.json. These outlast a wipe. */
export async function createOllama(
  folder: string,
  { preferredPort }: ServiceOptions = {},
): Promise<Service> {
  const ollama = join(await condaEnvironment('services'), 'bin', 'ollama');
  const host = `http://127.0.0.1:${await freePort(preferredPort)}`;
  const data = join(folder, 'data');

  async function serve(models: string): Promise<Running> {
    await mkdir(data, { recursive: true, mode: 0o700 });

    return launch({
      name: 'Ollama',
      command: [ollama, 'serve'],
      env: {
        // Ollama passes on the proxy and CA settings to `ollama pull`.
        ...process.env,
        HOME: data,
        OLLAMA_HOST: host,
        OLLAMA_MODELS: models,
        OLLAMA_NO_CLOUD: '1',
        // Several servers share the models, and pruning would delete another's upload.
        OLLAMA_NOPRUNE: '1',
      },
      log: `${folder}.log`,
      isReady: (output) => output.includes('Listening on'),
    });
  }

  const pins: unknown = JSON.parse(await readFile('infra/stack/models.json', 'utf8'));
  const models = await cached('models', JSON.stringify(pins), async (models) => {
    const server = await serve(models);
    await importModels(host, pins).finally(server.stop);
  });

  return createService({ OLLAMA_HOST: host }, data, () => serve(models));
}
