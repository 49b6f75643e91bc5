import { InvalidArgumentError } from 'commander';
import type { SeatOrName } from '../../../core/fork/agents.js';
import { forkRequestSchema } from '../../../core/fork/request.js';
import { parseInput } from '../../../core/input/parse-input.js';
import { startFork } from '../../client/run-fork.js';
import { attend, type AttendFlags } from '../attend.js';
import { wholeNumber } from '../flags.js';
import { print, tell } from '../output.js';
import { forkPlanText } from '../print/fork-plan.js';
import type { Program } from '../program.js';

type ForkFlags = AttendFlags & { plan?: boolean };

function roundOrAll(text: string): number | 'all' {
  if (text === 'all') return text;
  if (/^\d+$/.test(text)) return wholeNumber(text);
  throw new InvalidArgumentError('Give the number of a round, or "all".');
}

const seatOrName = (text: string): SeatOrName =>
  /^-?[\d.]+$/.test(text) ? wholeNumber(text) : text;

const addAgent = (text: string, earlier: SeatOrName[] = []): SeatOrName[] => [
  ...earlier,
  seatOrName(text),
];

export function forkCommand(program: Program): void {
  program
    .command('fork')
    .description('change one thing in the middle of finished episodes, and measure the effect')
    .argument('<sweep>')
    .argument('[episodes...]', 'the parents; by default every finished episode')
    .requiredOption('--round <round>', 'where to fork; "all" resamples from each round', roundOrAll)
    .option(
      '--agent <agent>',
      'whose reply or model changes: a seat from 0, a name or a role',
      seatOrName,
    )
    .option('--reply <text>', 'the reply, as the model would have written it')
    .option(
      '--step <name>',
      'which ask, if the agent had several in that round; NAME/2 is its turn after one with tool calls',
    )
    .pairs('--set', "change a parameter, a world variable or --agent's model from that round on")
    .option(
      '--forget <agent>',
      'empty the memory of a seat, a name, a role or "all" (repeatable)',
      addAgent,
    )
    .option('--branches <count>', 'continuations of each parent in each arm', wholeNumber)
    .option('--name <name>', 'of the new sweep')
    .pairs('--limit', "a limit on calls, tokens or cost in place of the parent's; null lifts it")
    .option('--plan', 'only check it, and say what it would cost')
    .option('--detach', 'start it and return')
    .option('--report', 'write the report when it is complete')
    .withSweeps(async (murmur, sweep: string, episodes: string[], flags: ForkFlags) => {
      const { plan, limit, detach, report, json, ...order } = flags;
      const request = parseInput(
        forkRequestSchema,
        { ...order, episodes, limits: limit },
        ([flag, ...path]) => [flag === 'limits' ? '--limit' : `--${flag}`, ...path],
      );
      if (plan) return print(flags, await murmur.planFork(sweep, request), forkPlanText);

      let warnings: string[] = [];
      const started = await startFork(murmur, sweep, request, (planned) => {
        ({ warnings } = planned);
        tell(`${forkPlanText({ ...planned, warnings: [] })}\n`);
      });
      // Those that the fork keeps follow with the sweep's own.
      for (const warning of warnings)
        if (!started.warnings.includes(warning)) tell(`Warning: ${warning}`);
      await attend(murmur, started, flags);
    });
}
