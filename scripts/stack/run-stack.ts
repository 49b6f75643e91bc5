import { open } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { tryLock } from 'fs-native-extensions';
import { keptSecret, stateIn } from '../../services/setup/state.js';
import { isRoot, makePrivate } from './cache.js';
import { serve, SERVICES, type MurmurService } from './murmur-services.js';
import { environmentOf, outsideServices } from './outside-services.js';
import { interrupted, runCommand } from './run-command.js';
import { StackError } from './stack-error.js';

/** Results live here, so it is not in the cache, which people delete freely. */
const usualFolder = isRoot ? '/var/lib/murmur' : join(homedir(), '.local', 'share', 'murmur');
const folder = resolve(process.env.MURMUR_STACK_DATA || usualFolder);

await runCommand(async () => {
  await makePrivate(folder);
  const lock = await open(join(folder, 'lock'), 'a', 0o600);
  if (!tryLock(lock.fd)) {
    throw new StackError(`A stack is running on ${folder}. Stop it, or set MURMUR_STACK_DATA.`);
  }

  const outside = await outsideServices(folder, 'usual', { password: true });
  const token = process.env.MURMUR_TOKEN?.trim() || (await keptSecret(stateIn(folder), 'token'));
  const env = { MURMUR_TOKEN: token, ...environmentOf(outside) };
  let murmur: MurmurService[] = [];

  try {
    await Promise.all(outside.map((service) => service.start()));
    murmur = await Promise.all(SERVICES.map((name) => serve(name, folder, env)));
    const stopping = interrupted();

    const api = murmur.find(({ name }) => name === 'api');
    console.error(`Ready. Data and logs are in ${folder}. Ctrl-C stops it. In another terminal:\n`);
    for (const [name, value] of Object.entries({ MURMUR_URL: api?.url, ...env })) {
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

async function failure({ name, exited }: MurmurService): Promise<never> {
  const cause = await exited;
  throw new StackError(`The ${name} exited (${cause}). See ${join(folder, `${name}.log`)}.`);
}
