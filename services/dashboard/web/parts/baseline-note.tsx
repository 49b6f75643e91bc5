import type { VNode } from 'preact';
import type { Sweep } from '../data/hooks.js';

/** On every view of a sweep, since a screenshot of any may be shown alone. */
export function BaselineNote({ cells: { baselines } }: Pick<Sweep, 'cells'>): VNode | null {
  if (baselines.length === 0) return null;

  return (
    <span class="tag warning">
      This sweep has rule-based agents ({baselines.join(', ')}), which are not language models
    </span>
  );
}
