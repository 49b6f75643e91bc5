import type { VNode } from 'preact';
import type { ConfigState } from '../../follow-config.js';
import { Notice } from '../parts/notice.js';

const EXAMPLE = `endpoints:
  gpu:                # its models are then gpu/NAME
    api: openai       # or ollama, anthropic, responses
    urls: [http://127.0.0.1:8000/v1]
    # key_env: GPU_KEY`;

export function AddServer({ file, trouble, isNeeded }: ConfigState & { isNeeded: boolean }): VNode {
  return (
    <>
      {trouble && (
        <Notice tone="warning">
          <strong>murmur.yaml is not in force: </strong>
          {trouble}
        </Notice>
      )}
      <details open={isNeeded}>
        <summary>Add a model server</summary>
        {file === null ? (
          <p class="muted">
            Name it in the murmur.yaml of the cluster’s API and workers, and restart them.
          </p>
        ) : (
          <p class="muted">
            Name it in <code>{file}</code>, and this page follows. A key is read from the
            environment of <code>murmur ui</code>, so restart that after you set one.
          </p>
        )}
        <pre>{EXAMPLE}</pre>
      </details>
    </>
  );
}
