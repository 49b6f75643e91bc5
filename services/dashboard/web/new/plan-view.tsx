import type { VNode } from 'preact';
import { looksText } from '../../../../core/sweep/looks.js';
import { primaryText } from '../../../../core/sweep/primary-text.js';
import { counted } from '../../../../core/values/text.js';
import type { Plan, Preview } from '../../../../core/views/plan.js';
import { joined } from '../../../cli/print/text.js';
import { Estimate } from '../parts/estimate.js';
import { Warnings } from '../parts/notice.js';
import { Prompt } from '../parts/passage.js';
import { cellName, words } from '../parts/wording.js';

export function PlanView({ plan }: { plan: Plan }): VNode {
  const { axes, cells, items, seeds, primary, stop, reused, warnings } = plan;
  const factors = [
    counted(cells, 'cell') + (axes.length > 0 ? ` (${axes.map(words).join(', ')})` : ''),
    items > 0 && counted(items, 'item'),
    counted(seeds, 'seed'),
  ];

  return (
    <>
      <p>
        {joined(factors, ' × ')}.{primary && ` The primary test is ${words(primaryText(primary))}.`}
        {stop &&
          ` These counts are the most. It stops at the first look that settles that test: ${looksText(stop)}.`}
        {reused && ` Reuse saves about ${counted(reused.calls, 'call')} more.`}
      </p>
      <Estimate {...plan} />
      <Warnings warnings={warnings} />
    </>
  );
}

function titleOf({ purpose, round, agent, attempt, cell }: Preview): string {
  return joined(
    [
      words(purpose),
      `round ${round}`,
      agent !== null && `agent ${agent}`,
      attempt > 1 && 'after an unreadable reply',
      cellName(cell, Object.keys(cell)),
    ],
    ' · ',
  );
}

export function Prompts({ plan: { prompts = [], first_item } }: { plan: Plan }): VNode {
  return (
    <section class="card prompts">
      <h2>Prompts</h2>
      <p class="muted">
        {prompts.length > 0
          ? 'One of each kind, as the model will get it.'
          : 'No model is sent a prompt.'}
      </p>
      {prompts.map((preview, at) => (
        <details open={at === 0}>
          <summary>{titleOf(preview)}</summary>
          <div class="blocks">
            <p class="muted">
              To {preview.request.model}.
              {!preview.exact && ' The earlier replies in it are made up.'}
            </p>
            <Prompt {...preview.request} />
          </div>
        </details>
      ))}
      {first_item && (
        <details>
          <summary>The first item, as it was understood</summary>
          <pre>{JSON.stringify(first_item, null, 2)}</pre>
        </details>
      )}
    </section>
  );
}
