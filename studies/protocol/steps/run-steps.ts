import { pauseIfDue, spend } from '../language/meter.js';
import { holds, within } from '../playing/compute.js';
import type { Stage } from '../playing/stage.js';
import type { Step } from '../protocol.js';
import { ask } from './ask.js';
import { match } from './match.js';
import { record } from './record.js';
import { repeat } from './repeat.js';
import { set } from './set.js';

const STEPS_PER_STEP = 20;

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
    else if (step.kind === 'repeat') await repeat(step, stage, runSteps);
    else await match(step, stage, runSteps);
  }
}
