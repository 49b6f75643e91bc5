import { bytesText, counted } from '../../../core/values/text.js';
import type { ForkPlan } from '../../../core/views/fork-plan.js';
import { costText } from './plan.js';
import { joined } from './text.js';

export function forkPlanText(plan: ForkPlan): string {
  const { name, parent, exists, parents, branches, episodes, treatments, calls, tokens } = plan;
  const factors = [
    counted(parents, 'parent'),
    treatments.length > 0 ? '2 arms' : 'each round',
    counted(branches, 'branch', 'branches'),
  ];
  const limits = Object.entries(plan.limits).map(([kind, most]) => `${kind}=${most}`);

  return joined([
    `${name} is a fork of ${parent}${exists ? ', and is there already' : ''}.`,
    ...treatments.map((treatment) => `In the treated arm, ${treatment}.`),
    `${counted(episodes, 'episode')}: ${factors.join(' × ')}`,
    `About ${counted(calls, 'call')} and ${counted(tokens, 'token')}, before sharing and re-asks. What came before the fork is free.`,
    costText(plan),
    limits.length > 0 && `Its limits are ${limits.join(', ')}.`,
    `It will take about ${bytesText(plan.bytes)} on disk.`,
    ...plan.warnings.map((warning) => `Warning: ${warning}`),
  ]);
}
