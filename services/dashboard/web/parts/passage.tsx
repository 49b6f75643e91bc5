import type { VNode } from 'preact';
import type { ChatRequest } from '../../../../core/call.js';

export function Passage({
  label,
  text,
  kind,
}: {
  label: string;
  text: string;
  kind?: 'reply' | 'trace' | 'forced';
}): VNode {
  return (
    <section class={`passage ${kind ?? ''}`} aria-label={label}>
      <h3>{label}</h3>
      {text === '' ? <p class="muted">Empty.</p> : <pre>{text}</pre>}
    </section>
  );
}

/** A request's messages and schema, exactly as the model gets them. */
export function Prompt({ messages, schema }: ChatRequest): VNode {
  return (
    <>
      {messages.map(({ role, content }) => (
        <Passage label={`Sent: ${role}`} text={content} />
      ))}
      {schema && (
        <details>
          <summary>The schema that is asked for</summary>
          <pre>{JSON.stringify(schema, null, 2)}</pre>
        </details>
      )}
    </>
  );
}
