import { InvalidArgumentError, Option } from 'commander';
import { parseInput } from '../../../core/input/parse-input.js';
import type { Scale, WrittenScore } from '../../../core/score/score.js';
import { limitsSchema } from '../../../core/sweep/file.js';
import { startScore } from '../../client/score-sweep.js';
import { attend, type AttendFlags } from '../attend.js';
import { nested, type Pairs } from '../flags.js';
import { print } from '../output.js';
import { planText } from '../print/plan.js';
import type { Program } from '../program.js';

interface ScoreFlags extends AttendFlags, Pick<WrittenScore, 'name' | 'ask' | 'scale' | 'per'> {
  judge: string;
  set?: Pairs;
  plan?: boolean;
  oneMessage?: boolean;
}

function scaleOf(text: string): Scale {
  const [, min, max] = /^\s*([+-]?\d+)\s*\.\.\s*([+-]?\d+)\s*$/.exec(text) ?? [];
  if (max === undefined) throw new InvalidArgumentError('Give two whole numbers, such as 1..5.');
  return { min: Number(min), max: Number(max) };
}

function scoreOf(flags: ScoreFlags): WrittenScore {
  const { name, ask, judge, set, scale, per, limit = {} } = flags;
  const conversation = flags.oneMessage ? false : undefined;
  const limits = parseInput(limitsSchema, limit, (path) => ['--limit', ...path]);
  return { name, ask, judge: { ...nested(set), name: judge }, scale, per, conversation, limits };
}

export function scoreCommand(program: Program): void {
  program
    .command('score')
    .description("ask a judge a new question about each of a sweep's finished episodes")
    .argument('<sweep>')
    .requiredOption('--name <name>', 'of the measure that it adds')
    .requiredOption('--ask <question>', 'answered with yes or no, unless there is a scale')
    .requiredOption('--judge <endpoint/name>', 'the model that reads the transcripts')
    .option('--scale <min..max>', 'whole numbers, such as 1..5', scaleOf)
    .addOption(new Option('--per <unit>', 'what gets a verdict').choices(['episode', 'turn']))
    .option('--one-message', 'send the turns in one message, and not as a conversation')
    .pairs('--set', 'a setting of the judge, such as max_tokens=2000')
    .pairs('--limit', 'a limit on calls, tokens or cost')
    .option('--plan', 'only count the calls and the cost, and print a prompt')
    .option('--detach', 'start it and return')
    .withSweeps(async (murmur, sweep: string, flags: ScoreFlags) => {
      const score = scoreOf(flags);
      if (!flags.plan) return attend(murmur, await startScore(murmur, sweep, score), flags);

      print(flags, await murmur.planScore(sweep, { ...score, prompts: true }), planText);
    });
}
