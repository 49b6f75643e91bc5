import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../../scripts/stack/run.js';
import { copyEmptyDatabase } from '../support/empty-database.js';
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

test("the tutorial's Python gives the means that its run printed", async () => {
  const page = await readFile(join(ROOT, 'docs/tutorial.md'), 'utf8');
  const space = await workspace({}, { PATH: installed.bin });
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));
  const options = { cwd: space.folder, env: space.env };

  const archive = join(ROOT, 'examples/gallery/results/anchor-smollm2.gz');
  const printed = await run('murmur', ['import', archive], options)
    .then(() => run('python', ['-c', /```python\n(.*?)```/s.exec(page)![1]], options))
    .finally(space.close);

  expect(printed).toMatch(/100 +497\.7\d*\n900 +707\.5/);
});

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
