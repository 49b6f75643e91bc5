import type { VNode } from 'preact';
import { useAction } from '../data/action.js';
import { Notice } from '../parts/notice.js';

interface Props {
  label: string;
  accept?: string;
  multiple?: boolean;
  onChoose(files: File[]): Promise<void>;
}

export function FileButton({ label, onChoose, ...input }: Props): VNode {
  const { error, run } = useAction();

  return (
    <>
      <label class="button">
        {label}
        <input
          {...input}
          type="file"
          class="unseen"
          onChange={({ currentTarget }) => {
            const files = [...(currentTarget.files ?? [])];
            // The same file can then be chosen again, after it has been mended.
            currentTarget.value = '';
            void run(() => onChoose(files));
          }}
        />
      </label>
      {error && <Notice tone="bad">{error.message}</Notice>}
    </>
  );
}
