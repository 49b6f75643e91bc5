/** How the templates of thinking models open and close a trace that a server leaves in the text. */
const OPENS =
  /<(?:\w+:)?(?:think|thinking|thought)>|\[THINK\]|<\|channel>thought|<\|START_THINKING\|>/i;
const CLOSES =
  /<\/(?:\w+:)?(?:think|thinking|thought)>|\[\/THINK\]|<channel\|>|<\|END_THINKING\|>/i;

/** OpenAI's Harmony format heads each message with its channel, and only `final` is for the reader. */
const CHANNEL = /(?:<\|start\|>\w*)?<\|channel\|>(?=\w)/;
const HEADER = /^\w+(?:[^]{0,200}?<\|message\|>|[^]*)/;
const ENDING = /<\|(?:end|return|call|start)\|>[^]*/;
/** The same from a server that drops special tokens. */
const UNTAGGED = /^\s*analysis([^]*?)assistantfinal([^]*)$/;

export interface Parted {
  text: string;
  /** Empty when there is no trace. */
  thinking: string;
}

const joined = (parts: string[]): string =>
  parts
    .map((part) => part.trim())
    .filter(Boolean)
    .join('\n\n');

function byChannel(reply: string): Parted {
  const [lead = '', ...messages] = reply.split(CHANNEL);
  const bodies = (final: boolean): string[] =>
    messages
      .filter((message) => message.startsWith('final') === final)
      .map((message) => message.replace(HEADER, '').replace(ENDING, ''));

  return {
    text: joined(bodies(true)),
    thinking: joined([lead.replace(ENDING, ''), ...bodies(false)]),
  };
}

/**
 * Parts a reply from the reasoning trace that some servers leave in it. The opening tag may be missing
 * (chat templates add it to the prompt), and so may the closing one (the trace was cut off).
 */
export function partThinking(reply: string): Parted {
  if (CHANNEL.test(reply)) return byChannel(reply);

  const [, trace, final] = UNTAGGED.exec(reply) ?? [];
  if (trace !== undefined && final !== undefined)
    return { text: final.trim(), thinking: trace.trim() };

  const closed = reply.split(CLOSES);
  const [text = '', ...unclosed] = (closed.pop() ?? '').split(OPENS);
  return {
    text: text.trim(),
    thinking: joined([...closed.flatMap((trace) => trace.split(OPENS)), ...unclosed]),
  };
}

/** The first tag in a reply that opens or closes a trace. */
export function firstTraceTag(reply: string): string | undefined {
  return new RegExp(`${OPENS.source}|${CLOSES.source}`, 'i').exec(reply)?.[0];
}

export function withoutThinking(reply: string): string {
  return partThinking(reply).text;
}
