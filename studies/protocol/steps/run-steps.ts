import { pauseIfDue, spend } from '../language/meter.js';
import { MOST_PASSES } from '../limits.js';
import { asCount, compute, holds, within } from '../playing/compute.js';
import type { Stage } from '../playing/stage.js';
import type { RepeatStep, Step } from '../protocol.js';
import { ask } from './ask.js';
import { match } from './match.js';
import { record } from './record.js';
import { set } from './set.js';

const STEPS_PER_STEP = 20;

async function repeat({ times, until, steps }: RepeatStep, stage: Stage): Promise<void> {
  const most = compute(times, stage, undefined, asCount(MOST_PASSES, 'pass', 'passes'));

  for (let pass = 1; pass <= most; pass++) {
    const inner = { ...stage, execution: [...stage.execution, pass] };
    await runSteps(steps, inner);
    if (until && holds(until, inner)) return;
  }
}

export async function runSteps(steps: Step[], stage: Stage): Promise<void> {
  for (const step of steps) {
    await pauseIfDue(stage.meter);
    await stage.ledger.awaitEarlier(step.reads);
    within(step.path, stage, undefined, () =>
      spend(STEPS_PER_STEP + (stage.group?.seats ?? stage.ledger.state.agents).length),
    );

    // These two test `when` per agent.
    if (step.kind === 'ask') await ask(step, stage);
    else if (step.kind === 'set') set(step, stage);
    else if (!holds(step.when, stage)) continue;
    else if (step.kind === 'record') record(step, stage);
    else if (step.kind === 'repeat') await repeat(step, stage);
    else await match(step, stage, runSteps);
  }
}
