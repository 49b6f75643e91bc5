import type { VNode } from 'preact';
import type { ChatRequest } from '../../../../core/calls/call.js';
import { messageText } from '../../../../core/calls/message-text.js';

const MOST_UNFOLDED = 3;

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
export function Prompt({ messages, schema, tools }: ChatRequest): VNode {
  const passages = messages.map((message) => (
    <Passage label={`Sent: ${message.role}`} text={messageText(message)} />
  ));
  // A long conversation would bury the question and its reply.
  const between = passages.slice(1, -1);

  return (
    <>
      {between.length <= MOST_UNFOLDED ? (
        passages
      ) : (
        <>
          {passages[0]}
          <details class="earlier">
            <summary>{between.length} more messages that were sent</summary>
            {between}
          </details>
          {passages.at(-1)}
        </>
      )}
      {tools && (
        <details>
          <summary>The tools that are offered</summary>
          <pre>{JSON.stringify(tools, null, 2)}</pre>
        </details>
      )}
      {schema && (
        <details>
          <summary>The schema that is asked for</summary>
          <pre>{JSON.stringify(schema, null, 2)}</pre>
        </details>
      )}
    </>
  );
}
