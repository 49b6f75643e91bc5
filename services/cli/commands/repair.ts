import { counted } from '../../../core/values/text.js';
import type { Check, Verification } from '../../../core/views/checks.js';
import { pagesOf } from '../../client/pages.js';
import type { JsonFlag } from '../flags.js';
import { print } from '../output.js';
import { columns, joined } from '../print/text.js';
import type { Program } from '../program.js';

const MOST_PROBLEMS = 20;

type Verified = Omit<Verification, 'next'>;

function listed(lines: string[]): string {
  return joined([
    ...lines.slice(0, MOST_PROBLEMS).map((line) => `  ${line}`),
    lines.length > MOST_PROBLEMS && '  … --json lists them all.',
  ]);
}

function verificationText({ episodes, scored, problems, reread }: Verified): string {
  const verdict =
    problems.length === 0
      ? 'the log and the tables agree with them'
      : counted(problems.length, 'differs', 'differ');

  return joined([
    `Replayed ${counted(episodes, 'episode')}${scored ? ` and ${counted(scored, 'scored transcript')}` : ''} from stored replies: ${verdict}.`,
    listed(problems.map(({ episode, problem }) => `${episode}: ${problem}`)),
    reread &&
      `In ${counted(reread.length, 'round')}, today's reader would read a reply differently. That is no damage, ` +
        'and they stand as they were played. To have them read anew, run the sweep under a new name with reuse.',
    listed((reread ?? []).map(({ episode, difference }) => `${episode}: ${difference}`)),
  ]);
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
    .withSweeps(async (murmur, sweep: string) => {
      const all: Verified = { episodes: 0, problems: [] };

      for await (const page of pagesOf((after) => murmur.verify(sweep, after))) {
        all.episodes += page.episodes;
        if (page.scored) all.scored = (all.scored ?? 0) + page.scored;
        all.problems.push(...page.problems);
        if (page.reread) (all.reread ??= []).push(...page.reread);
      }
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
