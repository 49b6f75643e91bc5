// Node takes about a second to load the product's 2,000 modules one by one, and a quarter of that from
// a bundle. The entry points share its chunks, so a plugin's imports are those of the command.
import { rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'rolldown';
import { licencesOf } from './licences.js';

const DIST = resolve('dist');
const BUNDLE = join(DIST, 'bundle');
const ENTRIES = {
  index: 'index.js',
  main: 'services/cli/main.js',
  analysis: 'services/api/analysis-thread.js',
  bridge: 'services/bridge/main.js',
  database: 'adapters/postgres/pglite-thread.js',
  hooks: 'services/setup/plugin-hooks.js',
};

/** These read files of their own, or hold native code. Only a cluster needs the last two. */
const UNBUNDLED = /^(@electric-sql\/pglite|fs-native-extensions|@temporalio\/|kafkajs)/;

await rm(BUNDLE, { recursive: true, force: true });
const { output } = await build({
  input: Object.fromEntries(
    Object.entries(ENTRIES).map(([name, path]) => [name, join(DIST, path)]),
  ),
  platform: 'node',
  external: UNBUNDLED,
  // Its default build hides its requires from a bundler.
  resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
  logLevel: 'silent',
  output: { dir: BUNDLE, keepNames: true },
  plugins: [
    {
      name: 'paths stay relative to the compiled module',
      transform(code, path) {
        const own = `new URL(${JSON.stringify(relative(BUNDLE, path))}, import.meta.url).href`;
        return path.startsWith(DIST) ? code.replaceAll('import.meta.url', own) : null;
      },
    },
  ],
});

for (const file of output) {
  const [left] = (file.type === 'chunk' && /\b_*require\("\.[^)]*\)/.exec(file.code)) || [];
  if (left)
    throw new Error(`${file.fileName} would fail at ${left}; bundle that package's ES build`);
}

for (const [name, entry] of Object.entries(ENTRIES)) {
  const path = join(DIST, entry);
  const target = JSON.stringify(`./${relative(dirname(path), BUNDLE)}/${name}.js`);
  await writeFile(path, `#!/usr/bin/env node\nexport * from ${target};\n`);
}

// The wheel takes the bundle, these entry points and the licences, and no other compiled module.
const modules = output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
await writeFile(join(BUNDLE, 'entries.json'), JSON.stringify(Object.values(ENTRIES)));
await writeFile(join(BUNDLE, 'LICENSES.txt'), await licencesOf(modules));

// The compiler would otherwise take the entry points for its own, and never write them again.
await rm(join(DIST, 'build.tsbuildinfo'), { force: true });
