import { counted } from '../../core/values/text.js';
import type { Verification } from '../../core/views/checks.js';
import type { Murmur } from '../client/connect.js';
import { pagesOf } from '../client/pages.js';
import { joined } from './print/text.js';

const MOST_PROBLEMS = 20;

type Verified = Omit<Verification, 'next'>;

function listed(lines: string[]): string {
  return joined([
    ...lines.slice(0, MOST_PROBLEMS).map((line) => `  ${line}`),
    lines.length > MOST_PROBLEMS && '  … --json lists them all.',
  ]);
}

export function verificationText({ episodes, scored, problems, reread }: Verified): string {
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

/** Every page of a verification as one. `code` is the digest of Python to play again too. */
export async function verifyWhole(murmur: Murmur, sweep: string, code?: string): Promise<Verified> {
  const all: Verified = { episodes: 0, problems: [] };

  for await (const page of pagesOf((after) => murmur.verify(sweep, after, code))) {
    all.episodes += page.episodes;
    if (page.scored) all.scored = (all.scored ?? 0) + page.scored;
    all.problems.push(...page.problems);
    if (page.reread) (all.reread ??= []).push(...page.reread);
  }
  return all;
}
