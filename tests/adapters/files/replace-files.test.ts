import {
  chmod,
  lstat,
  mkdtemp,
  readdir,
  readFile,
  rm,
  stat,
  symlink,
  writeFile,
} from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { replaceFile, replaceFiles } from '../../../adapters/files/replace-files.js';
import { digest } from '../../../core/values/hash.js';

let dir;
const at = (name) => join(dir, name);
const contents = async () =>
  Object.fromEntries(
    await Promise.all(
      (await readdir(dir)).map(async (name) => [name, await readFile(at(name), 'utf8')]),
    ),
  );

beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'murmur-replace-'));
  await writeFile(at('a'), 'old');
});
afterEach(() => rm(dir, { recursive: true }));

async function* failing() {
  yield Buffer.from('half');
  throw new Error('no room');
}

test('no file changes unless all could be written', async () => {
  await expect(
    replaceFiles([
      [at('a'), 'new'],
      [at('b'), failing()],
    ]),
  ).rejects.toThrow('no room');
  expect(await contents()).toEqual({ a: 'old' });
});

test('while a long file is made, a kill would leave only the old one', async () => {
  await replaceFile(at('a'), async (out) => {
    await new Promise((resolve) => out.write('ne', resolve));
    expect(await contents()).toEqual({ a: 'old' });
    out.write('w');
  });
  expect(await contents()).toEqual({ a: 'new' });
});

test('a writer that fails leaves the old file', async () => {
  await expect(replaceFile(at('a'), () => Promise.reject(new Error('gone')))).rejects.toThrow(
    'gone',
  );
  expect(await contents()).toEqual({ a: 'old' });
});

test("a killed process's draft is cleared away, and a live one's or another machine's is not", async () => {
  const [dead, live] = [2 ** 30, process.pid].map(
    (pid) => `.murmur.${digest(hostname(), 8)}.${pid}.abc.part`,
  );
  const elsewhere = `.murmur.${digest('node17', 8)}.${2 ** 30}.abc.part`;
  for (const name of [dead, live, elsewhere]) await writeFile(at(name), 'half');

  await replaceFiles([[at('a'), 'new']]);
  expect(await contents()).toEqual({ a: 'new', [live]: 'half', [elsewhere]: 'half' });
});

test.each([0o600, 0o666])(
  'a file keeps its mode %o, and a link to it stays a link',
  async (mode) => {
    await chmod(at('a'), mode);
    await symlink('a', at('link'));
    await replaceFile(at('link'), async (out) => void out.write('new'));

    expect(await contents()).toEqual({ a: 'new', link: 'new' });
    expect((await stat(at('a'))).mode & 0o777).toBe(mode);
    expect((await lstat(at('link'))).isSymbolicLink()).toBe(true);
  },
);

test('a link to a file that is not there yet makes that file', async () => {
  await symlink('b', at('link'));
  await replaceFiles([[at('link'), 'new']]);
  expect(await contents()).toEqual({ a: 'old', b: 'new', link: 'new' });
});
