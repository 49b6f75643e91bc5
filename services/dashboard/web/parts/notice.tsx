import type { ComponentChildren, VNode } from 'preact';
import { counted } from '../../../../core/values/text.js';

interface Props {
  tone: 'bad' | 'warning' | 'neutral';
  children: ComponentChildren;
}

export function Notice({ tone, children }: Props): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      {children}
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }): VNode | null {
  if (warnings.length === 0) return null;

  return (
    <Notice tone="warning">
      <strong>{warnings.length === 1 ? 'Warning' : counted(warnings.length, 'warning')}</strong>
      {warnings.map((warning) => (
        <p>{warning}</p>
      ))}
    </Notice>
  );
}
