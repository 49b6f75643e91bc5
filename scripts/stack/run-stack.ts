import { open } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { keptSecret, stateIn } from '../../services/setup/state.js';
import { isRoot, makePrivate } from './cache.js';
import { serve, SERVICES, type MurmurService } from './murmur-services.js';
import { environmentOf, outsideServices } from './outside-services.js';
import { interrupted, runCommand } from './run-command.js';
import { sourcePython } from './source-python.js';
import { StackError } from './stack-error.js';

/** Results live here, so it is not in the cache, which people delete freely. */
const usualFolder = isRoot ? '/var/lib/murmur' : join(homedir(), '.local', 'share', 'murmur');
const folder = resolve(process.env.MURMUR_STACK_DATA || usualFolder);

// npm runs a script in the package's folder, and says where it was called.
const files = process.argv.slice(2).map((file) => resolve(process.env.INIT_CWD ?? '', file));

await runCommand(async () => {
  await makePrivate(folder);
  const lock = await open(join(folder, 'lock'), 'a', 0o600);
  if (!tryLock(lock.fd)) {
    throw new StackError(`A stack is running on ${folder}. Stop it, or set MURMUR_STACK_DATA.`);
  }

  const outside = await outsideServices(folder, 'usual', { password: true });
  const token = process.env.MURMUR_TOKEN?.trim() || (await keptSecret(stateIn(folder), 'token'));
  const env = { MURMUR_TOKEN: token, ...environmentOf(outside) };
  const murmur: MurmurService[] = [];

  try {
    // It starts first, so that a fault in a file shows at once.
    const python = files.length > 0 ? await servePython() : undefined;
    if (python) murmur.push(python.host);

    await Promise.all(outside.map((service) => service.start()));
    const served = SERVICES.map((name) => serve(name, folder, { ...env, ...python?.forServices }));
    murmur.push(...(await Promise.all(served)));
    const stopping = interrupted();

    const api = murmur.find(({ name }) => name === 'api');
    console.error(`Ready. Data and logs are in ${folder}. Ctrl-C stops it. In another terminal:\n`);
    const printed = { MURMUR_URL: api?.url, ...python?.forClients, ...env };
    for (const [name, value] of Object.entries(printed)) {
      console.log(`export ${name}='${value?.replaceAll("'", String.raw`'\''`)}'`);
    }

    await Promise.race([stopping, ...murmur.map(failure)]);
    return 0;
  } finally {
    console.error('\nStopping; model calls in flight may finish first.');
    await Promise.all(murmur.map((service) => service.stop()));
    await Promise.all(outside.map((service) => service.stop()));
    await lock.close();
  }
});

interface PythonHost {
  host: MurmurService;
  forServices: Record<string, string>;
  /** A client works out the digest of a file's code, so it needs a Python too. */
  forClients: Record<string, string>;
}

/** The host runs users' code, so it is given none of the stack's passwords. */
async function servePython(): Promise<PythonHost> {
  const { MURMUR_PYTHON } = process.env;
  const forClients = MURMUR_PYTHON ? { MURMUR_PYTHON } : await sourcePython(folder);
  const token = await keptSecret(stateIn(folder), 'python-token');

  const host = await serve('python', folder, { ...forClients, MURMUR_TOKEN: token }, { files });
  const forServices = { MURMUR_PYTHON_URLS: host.url, MURMUR_PYTHON_TOKEN: token };
  return { host, forServices, forClients };
}

async function failure({ name, exited }: MurmurService): Promise<never> {
  const cause = await exited;
  throw new StackError(`The ${name} exited (${cause}). See ${join(folder, `${name}.log`)}.`);
}
