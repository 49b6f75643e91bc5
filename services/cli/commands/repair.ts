import { z } from 'zod';
import { counted } from '../../../core/values/text.js';
import type { Check } from '../../../core/views/checks.js';
import type { Murmur } from '../../client/connect.js';
import { programOf } from '../../client/python-program.js';
import { sourceIn } from '../../client/sweep-file.js';
import type { JsonFlag } from '../flags.js';
import { print } from '../output.js';
import { columns, joined } from '../print/text.js';
import type { Program } from '../program.js';
import { verificationText, verifyWhole } from '../verify-sweep.js';

/** A file that names no function means the one that the sweep played. */
async function codeIn(murmur: Murmur, sweep: string, file: string): Promise<string> {
  const cell = z.object({ params: z.object({ python: z.object({ function: z.string() }) }) });
  let name: string | undefined;
  for await (const { data } of murmur.events(sweep, { types: ['cell.added'] })) {
    name = cell.safeParse(data).data?.params.python.function;
    break;
  }
  return (
    await programOf(murmur, sourceIn(name && file.endsWith('.py') ? `${file}:${name}` : file))
  ).code;
}

function diagnosisText({ checks }: { checks: Check[] }): string {
  const rows = checks.map(({ name, state, detail }) => [name, state, detail]);
  return columns(['check', 'state', ''], rows);
}

export function repairCommands(program: Program): void {
  program
    .command('doctor')
    .description('check the services and the model servers')
    .withMurmur(async (murmur) => {
      const diagnosis = await murmur.doctor();
      if (diagnosis.checks.some(({ state }) => state === 'failed')) process.exitCode = 1;
      return diagnosis;
    }, diagnosisText);

  program
    .command('verify')
    .description('replay a sweep from its stored replies, and compare the log and the tables')
    .argument('<sweep>')
    .option('--python <file>', 'also play this code again, as FILE.py or FILE.py:FUNCTION')
    .withSweeps(async (murmur, sweep: string, { python }: { python?: string }) => {
      const all = await verifyWhole(murmur, sweep, python && (await codeIn(murmur, sweep, python)));
      if (all.problems.length > 0) process.exitCode = 1;
      return all;
    }, verificationText);

  program
    .command('rebuild')
    .description('make the metric tables again from the log')
    .argument('[sweep]', 'by default all')
    .withSweeps(async (murmur, sweep: string | undefined, flags: JsonFlag) => {
      const { sweeps } = await murmur.rebuild(sweep);
      const parked = (await murmur.statuses())
        .filter(({ name }) => sweeps.includes(name))
        .flatMap((status) => status.parked.map((group) => ({ sweep: status.name, ...group })));
      if (parked.length > 0) process.exitCode = 1;

      const left = parked.map(
        (group) =>
          `${group.sweep}: ${counted(group.count, 'episode')} still parked: ${group.cause}`,
      );
      const text = joined([`Rebuilt ${sweeps.join(', ') || 'nothing'}.`, ...left]);
      print(flags, { sweeps, parked }, () => text);
    });

  program
    .command('republish')
    .description('have the relay send events to Kafka again, from the first')
    .argument('[sweep]', 'by default all')
    .withSweeps(
      (murmur, sweep?: string) => murmur.republish(sweep),
      ({ sweeps }) =>
        `The relay is publishing ${sweeps.join(', ') || 'nothing'} again; "murmur status" shows its lag.`,
    );
}
