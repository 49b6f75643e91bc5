import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { run } from '../../scripts/stack/run.js';
import { IS_LONG } from '../support/long.js';

export interface Image {
  /** The folder that stands for the image's `/`. */
  root: string;
  node: string;
  workdir: string;
  env: Record<string, string>;
  entrypoint: string[];
}

/** Copies into a folder, by hard links where both are on one disk. No step writes into a file that it was given. */
async function link(sources: string[], folder: string) {
  await mkdir(folder, { recursive: true });
  await run('cp', ['-Rl', '-P', ...sources, folder]).catch(() =>
    run('cp', ['-Rf', '-P', ...sources, folder]),
  );
}

/** The checkout has been through these two commands already, so a stage is given what they made. */
const ALREADY_RUN = {
  async 'npm ci --ignore-scripts'(stage: string) {
    // npm does rewrite its own record there.
    const packages = (await readdir('node_modules')).filter((name) => !/^\.(?!bin$)/.test(name));
    await link(
      packages.map((name) => join('node_modules', name)),
      join(stage, 'node_modules'),
    );
  },

  async 'npm run build'(stage: string) {
    const compiled = (await readdir('dist')).filter((name) => existsSync(name));
    const needed = [...compiled, 'tsconfig.json'];
    expect(needed.filter((name) => !existsSync(join(stage, name)))).toEqual([]);
    await cp('dist', join(stage, 'dist'), { recursive: true });
  },
};

/**
 * Follows infra/Dockerfile with a folder for each stage. This machine's Node and shell stand in
 * for the base image, so a RUN may write only below its WORKDIR. The long suite installs and
 * builds too.
 */
export async function buildImage(folder: string): Promise<Image> {
  const linesOf = async (file: string) =>
    (await readFile(file, 'utf8'))
      .replaceAll('\\\n', '')
      .split('\n')
      .filter((line) => line !== '' && !line.startsWith('#'));

  const ignored = new Set((await linesOf('.dockerignore')).map((path) => resolve(path)));
  let image: Image;

  // A copy, as the pod's user may have no way into the home folder that holds this one.
  const node = join(folder, 'node');
  await cp(process.execPath, node);

  async function copy(words: string[]) {
    const stage = words[0].match(/^--from=(.+)/)?.[1];
    const sources = words.slice(stage ? 1 : 0, -1);
    const target = words.at(-1);
    const destination = join(image.root, resolve(image.workdir, target));

    for (const source of sources) {
      const from = stage ? join(folder, stage, source) : resolve(source);
      const to = target.endsWith('/') ? join(destination, basename(source)) : destination;
      const filter = (path: string) => !ignored.has(path);

      if (stage && basename(from) === basename(to)) await link([from], dirname(to));
      else await cp(from, to, { recursive: true, verbatimSymlinks: true, filter });
    }
  }

  const instructions = {
    FROM([, , stage = 'final']) {
      image = { root: join(folder, stage), node, workdir: '/', env: {}, entrypoint: [] };
    },
    async WORKDIR([path]) {
      image.workdir = path;
      await mkdir(join(image.root, path), { recursive: true });
    },
    COPY: copy,
    async RUN(words) {
      const cwd = join(image.root, image.workdir);
      let script = words.join(' ');

      for (const [command, standIn] of Object.entries(ALREADY_RUN)) {
        const isFirst = script.split(' && ')[0] === command;
        if (!isFirst || IS_LONG) continue;
        await standIn(cwd);
        script = script.replace(command, 'true');
      }
      const env = { ...outsideNpm(), ...image.env, npm_config_prefer_offline: 'true' };
      await run('sh', ['-c', script], { cwd, env });
    },
    ENV: (pairs) => Object.assign(image.env, Object.fromEntries(pairs.map((p) => p.split('=')))),
    ENTRYPOINT: (words) => (image.entrypoint = JSON.parse(words.join(' '))),
    USER() {},
    EXPOSE() {},
  };

  for (const line of await linesOf('infra/Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    await instructions[instruction](words);
  }
  return image;
}

/** `npm test` points these at the checkout, whose packages the image must not lean on. */
function outsideNpm() {
  const { NODE_ENV: _, npm_config_local_prefix: __, PATH, ...env } = process.env;
  const folders = PATH.split(':').filter((path) => !path.includes('node_modules'));

  return { ...env, PATH: folders.join(':') };
}
