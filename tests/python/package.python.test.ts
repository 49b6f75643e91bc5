import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../../scripts/stack/run.js';
import { copyEmptyDatabase } from '../support/empty-database.js';
import { startModelServer } from '../support/model-server.js';
import { ROOT, workspace } from '../support/murmur.js';
import { pluginGame } from '../support/plugin-game.js';
import { installWheel, type Installed } from './wheel.js';

let installed: Installed;

beforeAll(async () => {
  installed = await installWheel();
}, 600_000);
afterAll(() => installed?.remove());

/** 200 episodes, from which the analysis has a thread of its own. */
const PROGRAM = `
import json, shutil, subprocess, urllib.request
import murmur_sim as murmur

def command(*words):
    return subprocess.run(["murmur", *words], capture_output=True, text=True)

sweep = murmur.run({
    "seeds": 100,
    "grid": {"step": [1, 3]},
    "protocol": {
        "roles": {"counter": {"count": 2, "script": {"count": "seed * step"}}},
        "each_round": [{"ask": "all", "reply": {"count": {"type": "integer"}}}],
        "measures": {"total": "sum(all.count)"},
    },
})
with subprocess.Popen(["murmur", "ui", "--port", "0"], stdout=subprocess.PIPE, text=True) as ui:
    page = urllib.request.urlopen(ui.stdout.readline()).read().decode()
    ui.terminate()

command("init", "debate")
print(json.dumps({
    "node": shutil.which("node"),
    "means": list(sweep.table("measures").groupby("step").value.mean()),
    "report": "<svg" in sweep.report().html,
    "starter": murmur.plan("debate.yaml").episodes > 0,
    "plugin": murmur.plan({"study": "network-games", "params": {"game": "fewest"}}).episodes,
    "dashboard": "<script" in page,
    "ended": ui.returncode,
    "serve": command("serve", "worker").stderr,
}))`;

test('in a new environment without Node, a dict becomes a DataFrame and a report, and the command works', async () => {
  const space = await workspace({ plugins: ['./game.js'] }, { PATH: installed.bin });
  await space.write('game.js', await pluginGame('examples/plugins/minority-game.js'));
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));

  const options = { cwd: space.folder, env: space.env };
  const printed = await run('python', ['-c', PROGRAM], options).finally(space.close);

  expect(JSON.parse(printed)).toEqual({
    node: null,
    means: [2 * 50.5, 2 * 3 * 50.5],
    report: true,
    starter: true,
    plugin: 1,
    dashboard: true,
    ended: 0,
    serve: expect.stringContaining("leaves out a cluster's services"),
  });
}, 600_000);

test("the tutorial goes from the README's episode to a finding and a fork", async () => {
  const read = (path: string) => readFile(join(ROOT, path), 'utf8');
  const page = await read('docs/tutorial.md');
  const [pilot, study, fork] = [...page.matchAll(/```python\n(.*?)```/gs)].map(([, code]) => code);
  expect(await read('README.md')).toContain(pilot);

  // Ann passes on what she saw, and Bob walks in half the seeds if he hears of a blue sky.
  const server = await startModelServer({
    models: ['qwen2.5:7b'],
    chat({ messages, schema, seed }) {
      const { content } = messages.at(-1);
      const answer = content.includes('blue') && seed % 2 === 0;
      return schema ? JSON.stringify({ answer }) : content;
    },
  });
  const space = await workspace({}, { PATH: installed.bin, OLLAMA_HOST: server.ollamaUrl });
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));
  const options = { cwd: space.folder, env: space.env };
  const murmur = (...words: string[]) => run('murmur', words, options);
  const python = async (code: string) =>
    run('python', [await space.write('walk.py', code)], options);

  try {
    expect(await python(pilot)).toMatch(/With sky=stormy, walks .* 0\.0% against/);
    expect(await murmur('power', 'walk', '--effect', '0.4')).toContain('"first_seed: 13"');

    const printed = await python(pilot.split('sweep =')[0] + study + fork);
    expect(printed).toContain('Confirmatory: With sky=stormy, walks was lower');
    expect(printed).toContain('With arm=treated, walks was higher');

    await murmur(
      'import',
      join(ROOT, 'examples/gallery/results/walk-smollm3.gz'),
      '--name',
      'ours',
    );
    await murmur('report', 'ours');
    expect(await readFile(join(space.folder, 'reports/ours/report.html'), 'utf8')).toContain(
      /^> (Confirmatory.*)/m.exec(page)![1],
    );
  } finally {
    await Promise.all([space.close(), server.stop()]);
  }
}, 600_000);

test('the wheel is under 12 MB, and has its types and the licences of what it bundles', async () => {
  const [dist] = (await readdir(installed.files)).filter((name) => name.endsWith('.dist-info'));
  const licences = join(installed.files, dist, 'extra_metadata/LICENSES-bundled.txt');

  expect((await stat(installed.wheel)).size).toBeLessThan(12e6);
  expect(existsSync(join(installed.files, 'murmur_sim/py.typed'))).toBe(true);
  expect(await readFile(licences, 'utf8')).toMatch(
    /==== vega \S+ \(BSD-3-Clause\) ====\s+Copyright/,
  );
});

test("the package's own tests pass, the notebook's among them", async () => {
  expect(await installed.pytest([])).toMatch(/^\d+ passed in/);
}, 600_000);
