import { setTimeout } from 'node:timers/promises';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import type { MurmurEvent } from '../../core/events/event.js';
import { InputError } from '../../core/input/errors.js';
import type { Context } from '../../engine/context.js';
import { eventsAfter } from '../../engine/results/events.js';
import { hasWorkLeft } from '../../engine/stopping/state.js';

const POLL_MS = 250;
const PAGE_EVENTS = 500;
/** Comments this often keep proxies from closing a quiet stream, and show when a client is gone. */
const KEEP_ALIVE_MS = 15_000;

export type EventStream = (
  sweep: SweepRow,
  from: { after: number; types: string[] },
  gone: AbortSignal,
) => AsyncGenerator<string>;

export function checkCursor(sweep: SweepRow, after: number): void {
  if (after > sweep.position) {
    throw new InputError(
      `sweep "${sweep.name}" has ${sweep.position} events, so ${after} is no cursor of it`,
    );
  }
}

function messageOf(event: MurmurEvent): string {
  return `id: ${event.position}\ndata: ${JSON.stringify(event)}\n\n`;
}

/** Server-sent events. A page is read only when the client has taken the one before. */
export function eventStream(context: Context): EventStream {
  const polls = new Map<string, Promise<SweepRow | undefined>>();

  /** The sweep a moment from now. Its streams share one query, so waiting costs no more for many. */
  function later({ creation }: SweepRow): Promise<SweepRow | undefined> {
    const poll =
      polls.get(creation) ??
      setTimeout(POLL_MS).then(() => {
        polls.delete(creation);
        return findSweep(context.db, 'creation', creation);
      });
    polls.set(creation, poll);
    return poll;
  }

  return async function* (first, { after, types }, gone) {
    let sweep: SweepRow | undefined = first;
    let wroteAt = 0;

    while (sweep && (after < sweep.position || (await hasWorkLeft(context, sweep)))) {
      if (gone.aborted) return;

      const page =
        after < sweep.position
          ? await eventsAfter(context, sweep, { after, types, limit: PAGE_EVENTS })
          : { events: [], after, more: false };
      after = page.after;

      if (page.events.length > 0 || Date.now() - wroteAt > KEEP_ALIVE_MS) {
        wroteAt = Date.now();
        yield page.events.map(messageOf).join('') || ':\n\n';
      }

      if (!page.more) sweep = await later(sweep);
    }
    yield `event: end\ndata: ${sweep ? 'ended' : 'removed'}\n\n`;
  };
}
