import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, relative } from 'node:path';
import { makePassable } from './cache.js';
import { condaEnvironment, findConda, installConda } from './conda.js';
import { findProgram } from './find-program.js';
import { environmentOf, outsideServices } from './outside-services.js';
import { findPython, pythonTools } from './python-tools.js';
import { interrupted, runCommand } from './run-command.js';
import { run } from './run.js';
import type { Service } from './service.js';

const given = process.argv.slice(2);
const QUICK = String.raw`--testPathIgnorePatterns=\.(slow|process|cluster|browser|promtool|python|root)\.test\.ts$`;

const jest = [
  // The statistics make much short-lived garbage.
  '--max-semi-space-size=64',
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  'node_modules/jest/bin/jest.js',
  ...given.filter((argument) => argument !== '--quick'),
  ...(given.includes('--quick') ? [QUICK] : []),
];

const chromium =
  process.env.CHROME_PATH || findProgram('chromium', 'chromium-browser', 'google-chrome');

/** A suite's file name says what it needs beyond Node. */
const cluster = { suffix: '.cluster.test.ts', isMet: Boolean(findConda()), cure: installConda };
const browser = {
  suffix: '.browser.test.ts',
  isMet: Boolean(chromium),
  cure: 'install Chromium, or set CHROME_PATH',
};
const promtool = {
  suffix: '.promtool.test.ts',
  isMet: Boolean(findProgram('promtool')),
  cure: 'install promtool, which comes with Prometheus',
};

const python = {
  suffix: '.python.test.ts',
  isMet: Boolean(findPython()),
  cure: 'install Python 3.11 or later, with its venv module',
};

const root = {
  suffix: '.root.test.ts',
  isMet:
    process.getuid?.() === 0 &&
    existsSync('/dev/loop-control') &&
    Boolean(findProgram('mkfs.ext4')),
  cure: 'be root on Linux, with loop devices and mkfs.ext4',
};

await runCommand(async () => {
  // These two would change the form and the place of the list.
  const selecting = jest.filter((argument) => !/^--(json|outputFile)\b/.test(argument));
  const selected = (await run(process.execPath, [...selecting, '--listTests'])).split('\n');
  const needs = [cluster, browser, promtool, python, root]
    .map((need) => ({ ...need, suites: selected.filter((path) => path.endsWith(need.suffix)) }))
    .filter(({ suites }) => suites.length > 0);

  const unmet = needs.filter(({ isMet }) => !isMet);
  const ignored = unmet.map(({ suffix }) => `--testPathIgnorePatterns=${suffix}$`);
  const withServices = needs.some(({ suffix, isMet }) => isMet && suffix === cluster.suffix);
  if (needs.some(({ suffix, isMet }) => isMet && suffix === python.suffix)) await pythonTools();
  const code = await test(ignored, withServices);

  for (const { suites, cure } of unmet) {
    const names = suites.map((path) => `  ${relative('.', path)}`).sort();
    console.error(['', 'These suites did not run:', ...names, `To run them, ${cure}.`].join('\n'));
  }

  const isIncompleteCi = unmet.length > 0 && process.env.CI === 'true';
  if (isIncompleteCi) console.error('With CI=true, a suite that did not run is a failure.');
  return isIncompleteCi ? 1 : code;
});

async function test(options: string[], withServices: boolean): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), 'murmur-test-'));
  let services: Service[] = [];

  try {
    await makePassable(folder);
    const tools = withServices ? await testTools() : {};
    if (withServices) services = await outsideServices(folder, 'any');

    const stopping = interrupted();
    await Promise.all(services.map((service) => service.start()));

    const env = { ...process.env, ...tools, ...environmentOf(services), CHROME_PATH: chromium };
    const child = spawn(process.execPath, [...jest, ...options], { env, stdio: 'inherit' });
    void stopping.then((signal) => child.kill(signal));

    return await new Promise((resolve) => child.once('exit', (code) => resolve(code ?? 1)));
  } finally {
    await Promise.all(services.map((service) => service.kill()));
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function testTools(): Promise<Record<string, string>> {
  const bin = join(await condaEnvironment('test-tools'), 'bin');

  return {
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    MURMUR_TEST_PYTHON: process.env.MURMUR_TEST_PYTHON || join(bin, 'python'),
  };
}
