import { stringify } from 'yaml';
import { promptText } from '../../../core/calls/kinds.js';
import { looksText } from '../../../core/sweep/looks.js';
import { primaryText } from '../../../core/sweep/primary-text.js';
import { counted } from '../../../core/values/text.js';
import type { Plan, Preview } from '../../../core/views/plan.js';
import { amount, cachedShare, cellText, columns, indented, joined } from './text.js';

export function costText({ calls, cost, models }: Pick<Plan, 'calls' | 'cost' | 'models'>): string {
  const unpriced = models
    .filter((row) => row.calls > 0 && row.cost === null)
    .map(({ model }) => model);
  const lacking = unpriced.length > 0 && `murmur.yaml has no price for ${unpriced.join(', ')}`;

  if (calls === 0) return 'Cost: none, as no model is called.';
  return `Cost: ${joined([cost === null ? 'unknown' : `about ${amount(cost)}`, lacking], '; ')}.`;
}

function reuseText({ reused, episodes }: Plan): string | undefined {
  if (!reused) return undefined;

  const saved = counted(reused.calls, 'call');
  const reasons = (reused.reasons ?? []).map((reason) => indented(reason));

  return joined([
    reused.episodes < episodes
      ? `That is without about ${saved} that reuse saves, to judge by ${reused.episodes} episodes.`
      : `That is without the ${saved} that reuse saves.`,
    reasons.length > 0 && 'Episodes part from the stored ones here:',
    ...reasons,
  ]);
}

function previewText({ cell, purpose, round, agent, attempt, exact, request }: Preview): string {
  const title = joined(
    [
      `${purpose}, round ${round}`,
      agent !== null && `agent ${agent}`,
      attempt > 1 && 'after an unreadable reply',
      request.model,
      ...Object.entries(cell).map(([axis, value]) => `${axis}: ${cellText(value)}`),
    ],
    ', ',
  );
  const schema = request.schema && `[schema]\n${JSON.stringify(request.schema)}`;
  const text = joined([promptText(request), schema], '\n\n');
  return `Prompt for ${title}${exact ? '' : ' (earlier replies are made up)'}\n${indented(text, '  | ')}`;
}

export function planText(plan: Plan): string {
  const { name, study, axes, cells, items, seeds, episodes, calls, models, first_item } = plan;
  const factors = [
    counted(cells, 'cell') + (axes.length > 0 ? ` (${axes.join(', ')})` : ''),
    items > 0 && counted(items, 'item'),
    counted(seeds, 'seed'),
  ];

  return joined(
    [
      joined([
        `${name} (${study})`,
        `${counted(episodes, 'episode')}: ${joined(factors, ' × ')}`,
        `${counted(calls, 'call')}, before sharing and re-asks`,
        reuseText(plan),
        costText(plan),
        plan.primary && `Primary test: ${primaryText(plan.primary)}.`,
        plan.stop &&
          `These counts are the most. It stops at the first look that settles that test: ${looksText(plan.stop)}.`,
      ]),
      columns(
        ['model', 'calls', 'tokens in (rough)', 'cached', 'tokens out (rough)', 'cost'],
        models.map((row) => [
          row.model,
          row.calls,
          row.input_tokens,
          cachedShare(row),
          row.output_tokens,
          row.cost,
        ]),
      ),
      first_item &&
        `The first item was understood as:\n${indented(stringify(first_item).trimEnd())}`,
      ...(plan.prompts ?? []).map(previewText),
      plan.prompts?.length === 0 && 'No model is sent a prompt.',
      joined(plan.warnings.map((warning) => `Warning: ${warning}`)),
    ],
    '\n\n',
  );
}
