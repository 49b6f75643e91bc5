#!/usr/bin/env node
import { CommanderError } from 'commander';
import { codeOf, InputError, messageOf } from '../../core/input/errors.js';
import { VERSION } from '../../core/version.js';
import { keepHeapSmall } from '../setup/heap.js';
import { archiveCommands } from './commands/archive.js';
import { controlCommands } from './commands/control.js';
import { exportCommands } from './commands/export.js';
import { forkCommand } from './commands/fork.js';
import { initCommand } from './commands/init.js';
import { inspectCommands } from './commands/inspect.js';
import { labelCommands } from './commands/labels.js';
import { measureCommand } from './commands/measure.js';
import { powerCommand } from './commands/power.js';
import { repairCommands } from './commands/repair.js';
import { runCommands } from './commands/run.js';
import { scoreCommand } from './commands/score.js';
import { serveCommands } from './commands/serve.js';
import { uiCommand } from './commands/ui.js';
import { tell } from './output.js';
import { Program } from './program.js';

const program = new Program('murmur')
  .description(
    'Experiments on groups of LLM agents. With MURMUR_URL set, commands drive a cluster.',
  )
  .version(VERSION)
  .showHelpAfterError('Add --help to see what it takes.')
  .exitOverride();

for (const add of [
  initCommand,
  runCommands,
  powerCommand,
  forkCommand,
  inspectCommands,
  uiCommand,
  exportCommands,
  scoreCommand,
  measureCommand,
  labelCommands,
  controlCommands,
  repairCommands,
  archiveCommands,
  serveCommands,
]) {
  add(program);
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

/** Runs the command in `process.argv`. */
export async function main(): Promise<void> {
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else if (codeOf(error) !== 'EPIPE') {
      const stack = process.env.LOG_LEVEL === 'debug' && error instanceof Error && error.stack;
      tell(stack || messageOf(error));
      process.exitCode = error instanceof InputError ? 2 : 1;
    }
  }
}

keepHeapSmall();
await main();
