import { MOST_PASSES } from '../limits.js';
import { asCount, compute, holds } from '../playing/compute.js';
import type { RunSteps, Stage } from '../playing/stage.js';
import type { RepeatStep } from '../protocol.js';

export async function repeat(
  { times, until, steps }: RepeatStep,
  stage: Stage,
  runSteps: RunSteps,
): Promise<void> {
  const most = compute(times, stage, undefined, asCount(MOST_PASSES, 'pass', 'passes'));

  for (let pass = 1; pass <= most; pass++) {
    const inner = { ...stage, execution: [...stage.execution, pass] };
    await runSteps(steps, inner);
    if (until && holds(until, inner)) return;
  }
}
