import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRoot } from './cache.js';
import { createCertificate } from './certificate.js';
import { condaEnvironment } from './conda.js';
import { freePort } from './free-port.js';
import { launch, type Program, type Running } from './launch.js';
import { run } from './run.js';
import { createService, type Service, type ServiceOptions } from './service.js';
import { StackError } from './stack-error.js';

/** Postgres refuses to run as root. Distributions reserve this id, so no other program has it. */
const account = isRoot ? { uid: 65533, gid: 65533 } : undefined;
/** `initdb` needs an account that has a name. This is `nobody`. */
const founder = isRoot ? { uid: 65534, gid: 65534 } : undefined;

export async function createPostgres(
  folder: string,
  { secure = false, preferredPort }: ServiceOptions = {},
): Promise<Service> {
  const bin = join(await condaEnvironment('services'), 'bin');
  const port = await freePort(preferredPort);
  const data = join(folder, 'data');
  const passwordFile = join(folder, 'password');
  const accessFile = join(folder, 'pg_hba.conf');
  const env = { LC_ALL: 'C' };

  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Loopback is open to everyone with a login on the machine, and a superuser can run programs.
  if (!existsSync(passwordFile)) await writeFile(passwordFile, randomUUID());
  await writeFile(accessFile, `${secure ? 'hostssl' : 'host'} all all 127.0.0.1/32 scram-sha-256`);

  const tls = secure ? await createCertificate(folder) : undefined;
  await handOver(folder, account);
  await checkReachable([bin, folder]);

  const url = new URL(`postgres://murmur@127.0.0.1:${port}/postgres`);
  url.password = await readFile(passwordFile, 'utf8');
  if (tls) url.search = `sslmode=verify-full&sslrootcert=${tls.cert}`;

  const settings = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    hba_file: accessFile,
    max_connections: 300,
    // The default leaves files in /dev/shm after `kill -9`.
    dynamic_shared_memory_type: 'mmap',
    ...(tls && { ssl: 'on', ssl_cert_file: tls.cert, ssl_key_file: tls.key }),
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);

  /** Works beside the data folder, so that an interrupted start leaves no half of one. */
  async function initialise(): Promise<void> {
    const draft = `${data}.new`;
    const owner = ['--username=murmur', `--pwfile=${passwordFile}`];

    await rm(draft, { recursive: true, force: true });
    await handOver(folder, founder);
    await run(join(bin, 'initdb'), [...owner, '--encoding=UTF8', '--no-sync', draft], {
      ...founder,
      cwd: '/',
      env,
    });
    await handOver(folder, account);
    await rename(draft, data);
  }

  return createService({ DATABASE_URL: url.href }, data, async () => {
    if (!existsSync(data)) await initialise();

    return launchAfterOrphans({
      name: 'Postgres',
      command: [join(bin, 'postgres'), '-D', data, ...flags],
      env,
      cwd: '/',
      account,
      log: `${folder}.log`,
      isReady: (output) => output.includes('ready to accept connections'),
      // SIGTERM would wait for every client to leave.
      stopSignal: 'SIGINT',
    });
  });
}

/** The backends of a killed server take a moment to notice, and hold its memory until they do. */
async function launchAfterOrphans(program: Program, tries = 50): Promise<Running> {
  try {
    return await launch(program);
  } catch (error) {
    if (tries === 0 || !String(error).includes('is still in use')) throw error;
    await sleep(200);
    return launchAfterOrphans(program, tries - 1);
  }
}

async function handOver(folder: string, to: Program['account']): Promise<void> {
  if (to) await run('chown', ['-R', `${to.uid}:${to.gid}`, folder]);
}

async function checkReachable(folders: string[]): Promise<void> {
  for (const folder of folders) {
    await run('test', ['-x', folder], { ...account, cwd: '/' }).catch(() => {
      throw new StackError(
        `Under root, Postgres runs as another user, who cannot enter ${folder}. ` +
          'Point MURMUR_CACHE and TMPDIR at folders outside of private ones.',
      );
    });
  }
}
