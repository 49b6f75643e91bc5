import { planFile, submitFile } from '../../client/run-sweep.js';
import { readSweepFile, type SweepFile } from '../../client/sweep-file.js';
import { attend, type AttendFlags } from '../attend.js';
import { wholeNumber, type Pairs } from '../flags.js';
import { planText } from '../print/plan.js';
import type { Program } from '../program.js';

interface FileFlags {
  model?: string;
  set?: Pairs;
  seeds?: number;
  name?: string;
}

function takingFile(command: Program): Program {
  return command
    .argument('<file>', 'a sweep file, YAML or JSON')
    .option('--model <endpoint/name>', 'the same as --set model=…')
    .pairs('--set', 'fix a parameter; without --name, the sweep gets a name of its own')
    .option('--seeds <count>', 'play seeds 1 to this number', wholeNumber)
    .option('--name <name>', "in place of the file's");
}

function read(path: string, { model, set, seeds, name }: FileFlags): Promise<SweepFile> {
  return readSweepFile(path, {
    name,
    seeds,
    set: { ...(model !== undefined && { model }), ...set },
  });
}

export function runCommands(program: Program): void {
  takingFile(program.command('run'))
    .description('start, extend or resume a sweep, and wait until its tables are complete')
    .option('--detach', 'start it and return')
    .option('--report', 'write the report when it is complete')
    .withMurmur(async (murmur, path: string, flags: FileFlags & AttendFlags) =>
      attend(murmur, await submitFile(murmur, await read(path, flags)), flags),
    );

  takingFile(program.command('plan'))
    .description('check a sweep file, and count its episodes, calls and cost; contacts no model')
    .option('--prompts', 'print one prompt of each kind')
    .withMurmur(async (murmur, path: string, flags: FileFlags & { prompts?: boolean }) => {
      return planFile(murmur, await read(path, flags), flags);
    }, planText);
}
