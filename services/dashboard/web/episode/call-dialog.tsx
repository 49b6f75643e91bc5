import type { VNode } from 'preact';
import type { ChatRequest } from '../../../../core/calls/call.js';
import { messageText } from '../../../../core/calls/message-text.js';
import { partThinking } from '../../../../core/replies/thinking.js';
import type { Row } from '../../../../core/values/table.js';
import { counted } from '../../../../core/values/text.js';
import type { CallView } from '../../../../core/views/episode.js';
import type { Status } from '../../../../core/views/status.js';
import { useCall } from '../data/hooks.js';
import { Dialog } from '../parts/dialog.js';
import { Loaded } from '../parts/loaded.js';
import { Passage, Prompt } from '../parts/passage.js';
import { Values } from '../parts/values.js';
import { callNamer } from './call-names.js';
import { ReplyFork, useMayFork, type Shown } from './fork-forms.js';

interface Props {
  status: Status;
  shown: Shown;
  call: string;
  /** The round on the page. An episode may make the same call in several. */
  round: number | undefined;
  onClose(): void;
}

function settingsOf({ kind, model, schema, tools, messages, ...settings }: ChatRequest): Row {
  const written = (value: unknown): string =>
    typeof value === 'string' ? value : JSON.stringify(value);
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [name, written(value ?? 'none')]),
  );
}

function Sent(request: CallView['request']): VNode {
  switch (request.kind) {
    case 'chat':
      return <Prompt {...request} />;
    case 'embed':
      return (
        <>
          {request.texts.map((text, at) => (
            <Passage label={`Sent: text ${at + 1}`} text={text} />
          ))}
        </>
      );
    case 'recorded':
      return <Passage label={`Given to ${request.function}`} text={request.arguments} />;
  }
}

function Exchange({ request, reply, seed, reused, replica, milliseconds }: CallView): VNode {
  const isChat = request.kind === 'chat';
  const vectors = reply.vectors ?? [];
  const inline = partThinking(reply.text);
  const thinking = [reply.thinking, inline.thinking].filter(Boolean).join('\n\n');

  return (
    <>
      <Values
        values={{
          model: request.model,
          served_as: reply.served,
          ...(isChat && {
            ...settingsOf(request),
            seed: String(seed),
          }),
          tokens_in: reply.input_tokens,
          ...(reply.cached_tokens !== undefined && { of_them_cached: reply.cached_tokens }),
          tokens_out: reply.output_tokens,
          finish: reply.finish,
          ...(milliseconds !== null && { milliseconds }),
          ...(replica !== null && { replica }),
          ...(reused && { reused }),
        }}
      />
      <Sent {...request} />
      {thinking && (
        <Passage kind="trace" label="Reasoning trace, which no agent saw" text={thinking} />
      )}
      {!reply.vectors ? (
        <Passage
          kind={reply.finish === 'forced' ? 'forced' : 'reply'}
          label={reply.finish === 'forced' ? 'Forced reply, which no model wrote' : 'Reply'}
          text={messageText({ ...reply, content: inline.thinking ? inline.text : reply.text })}
        />
      ) : (
        <details>
          <summary>Reply: {counted(vectors.length, 'vector')}</summary>
          <pre>{vectors.map((vector) => JSON.stringify(vector)).join('\n')}</pre>
        </details>
      )}
    </>
  );
}

/** One call, exactly as it was sent and answered, and the way to fork from its reply. */
export function CallDialog({ status, shown, call, round, onClose }: Props): VNode {
  const { sweep, episode } = shown;
  const feed = useCall(status, sweep, call);
  const mayFork = useMayFork(status, episode);

  const asks = episode.calls.filter((other) => other.call === call);
  const ask = asks.find((other) => other.round === round) ?? asks[0];
  const title = ask ? `Round ${ask.round} · ${callNamer(episode)(ask)}` : 'Prompt and reply';

  return (
    <Dialog
      title={title}
      about={`Episode ${episode.episode}, call ${call.slice(0, 12)}`}
      onClose={onClose}
    >
      <Loaded feed={feed}>
        {(view) => (
          <>
            <Exchange {...view} />
            {mayFork && ask && ask.agent !== null && view.request.kind === 'chat' && (
              <ReplyFork
                shown={shown}
                ask={{ ...ask, agent: ask.agent }}
                reply={partThinking(view.reply.text).text}
              />
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
