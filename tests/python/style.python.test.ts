import { join } from 'node:path';
import { pythonTools } from '../../scripts/stack/python-tools.js';
import { run } from '../../scripts/stack/run.js';

async function tool(name: string, args: string[], cwd = '.') {
  return run(join(await pythonTools(), 'bin', name), args, { cwd });
}

test('ruff finds no fault in any Python file or notebook', async () => {
  expect(await tool('ruff', ['check', '--no-cache'])).toContain('All checks passed');
});

test('they are formatted as ruff would format them', async () => {
  expect(await tool('ruff', ['format', '--check', '--no-cache'])).toContain('already formatted');
});

test("the package's source passes mypy, strictly", async () => {
  const cache = `--cache-dir=${join(await pythonTools(), 'mypy-cache')}`;
  expect(await tool('mypy', [cache], 'python')).toMatch(/^Success/);
}, 600_000);
