import { rehearse, type Rehearsal } from '../../core/episode/rehearse.js';
import { messageOf } from '../../core/input/errors.js';
import { studyFlaws } from '../../core/study/flaws.js';
import type { Study } from '../../core/study/study.js';
import { analysisProblems, showProblems } from './output.js';
import { planProblems, purityProblems, repeatProblems, replayProblems } from './play.js';
import { factProblems, paramProblems, tableProblems } from './schemas.js';
import type { Check, Trial } from './trial.js';

const checks: Record<string, Check> = {
  params: paramProblems,
  facts: factProblems,
  determinism: repeatProblems,
  replay: replayProblems,
  purity: purityProblems,
  plan: planProblems,
  tables: tableProblems,
  show: showProblems,
  analyse: analysisProblems,
};

async function trialOf(study: Study, rehearsal: Rehearsal): Promise<Trial> {
  // The script is asked once per call, as a model is, so it may be as random as it likes.
  const answers = new Map<string, string | number[][]>();
  const script: Rehearsal['script'] = (call) => {
    const answer = answers.get(call.hash) ?? rehearsal.script(call);
    answers.set(call.hash, answer);
    return answer;
  };

  const played = await rehearse(study, { ...rehearsal, script });
  if (played.length === 0) throw new Error('it has no episodes; give it a cell and a seed');
  return { study, rehearsal: { ...rehearsal, script }, played };
}

/**
 * Plays a small sweep in memory and tests what the engine relies on.
 * Throws an error that lists the first problem of every check that failed.
 */
export async function checkStudy(study: Study, rehearsal: Rehearsal): Promise<void> {
  const failure = (problems: string[], cause?: unknown): Error =>
    new Error([`${study.name} fails its checks:`, ...problems].join('\n- '), { cause });

  const flaws = studyFlaws(study);
  if (flaws.length > 0) throw failure(flaws.map((flaw) => `shape: ${flaw}`));

  const trial = await trialOf(study, rehearsal).catch((error: unknown) => {
    throw failure([`rehearsal: ${messageOf(error)}`], error);
  });

  const problems: string[] = [];
  for (const [name, check] of Object.entries(checks)) {
    try {
      for await (const problem of check(trial)) {
        problems.push(`${name}: ${problem}`);
        break;
      }
    } catch (error) {
      problems.push(`${name}: ${messageOf(error)}`);
    }
  }
  if (problems.length > 0) throw failure(problems);
}
