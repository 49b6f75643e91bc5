import type { VNode } from 'preact';
import { bytesText } from '../../../../core/values/text.js';
import type { ForkPlan } from '../../../../core/views/fork-plan.js';
import { Values } from './values.js';
import { costText } from './wording.js';

type Props = Pick<ForkPlan, 'episodes' | 'calls' | 'tokens' | 'cost' | 'models'> & {
  bytes?: number;
};

/** What a sweep or a fork would take. */
export function Estimate({ episodes, calls, tokens, cost, models, bytes }: Props): VNode {
  const unpriced = models
    .filter((row) => row.calls > 0 && row.cost === null)
    .map(({ model }) => model);
  const costName = cost !== null && unpriced.length > 0 ? 'cost (in part)' : 'cost';

  return (
    <>
      <Values
        large
        values={{
          episodes,
          calls,
          tokens,
          [costName]: calls === 0 ? 'none' : costText(cost),
          ...(bytes !== undefined && { disk: bytesText(bytes) }),
        }}
      />
      <p class="muted">
        {calls === 0
          ? 'No model is called.'
          : 'Calls are counted before sharing and re-asks; tokens and cost are rough.'}
        {unpriced.length > 0 && ` murmur.yaml has no price for ${unpriced.join(', ')}.`}
      </p>
    </>
  );
}
