import { setTimeout } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { eventSchema, type MurmurEvent } from '../../core/events/event.js';
import { codeOf, NotFoundError, UnavailableError } from '../../core/input/errors.js';
import type { Http } from './http.js';
import { searchOf } from './search.js';

const REMOVED = 'the sweep was removed while its events were read';

/** Reads a stream of server-sent events to the sweep's end, going on from its cursor when the line breaks. */
export async function* followEvents(
  http: Http,
  sweep: string,
  from: { after: number; type: string },
  signal: AbortSignal | undefined,
): AsyncGenerator<MurmurEvent> {
  const path = `/v1/sweeps/${encodeURIComponent(sweep)}/events/stream`;
  let { after } = from;
  let source: string | undefined;
  let reached = false;

  for (;;) {
    const messages: EventSourceMessage[] = [];
    const parser = createParser({ onEvent: (message) => messages.push(message) });
    const decoder = new TextDecoder();

    try {
      const body = await http.stream(path + searchOf({ ...from, after }), { signal });
      reached = true;

      for await (const chunk of body) {
        parser.feed(decoder.decode(chunk, { stream: true }));

        for (const { event: name, data } of messages.splice(0)) {
          if (name === 'end' && data === 'removed') throw new NotFoundError(REMOVED);
          if (name === 'end') return;

          const event = eventSchema.parse(JSON.parse(data));
          // While the line was down, another sweep may have taken the name.
          if (event.source !== (source ??= event.source)) throw new NotFoundError(REMOVED);
          after = event.position;
          yield event;
        }
      }
    } catch (error) {
      const broken =
        error instanceof UnavailableError || /^(UND_ERR|ECONN)/.test(codeOf(error) ?? '');
      if (!reached || !broken || signal?.aborted) throw error;
    }
    await setTimeout(250, undefined, { signal });
  }
}
