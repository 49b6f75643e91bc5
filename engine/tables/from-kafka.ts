import { group } from 'd3-array';
import { findSweep, sweepsBehind } from '../../adapters/postgres/sweeps.js';
import { creationOf, factOf, SWEEP_SUBJECT, type MurmurEvent } from '../../core/events/event.js';
import { messageOf } from '../../core/input/errors.js';
import { storable } from '../../core/values/text.js';
import type { Context } from '../context.js';
import { applyEvents } from './apply.js';
import { catchUp } from './catch-up.js';

/** How long published events may stay out of the tables, with none coming in, before Kafka has lost them. */
const LOST_MS = 20_000;

/** Postgres refuses even to look up a name with a NUL in it, and the batch would come again for ever. */
function isAddressable({ source, subject }: MurmurEvent): boolean {
  return storable(source + subject) === source + subject;
}

/** Projects events as Kafka delivers them. Those that the log does not know are dropped. */
export async function projectDelivered(context: Context, events: MurmurEvent[]): Promise<void> {
  for (const [creation, delivered] of group(events.filter(isAddressable), creationOf)) {
    const sweep = await findSweep(context.db, 'creation', creation);
    if (!sweep) continue;

    // One event counted too many would make the tables pass for complete before they are.
    const deliveries = delivered
      .filter(({ subject, seq }) => subject !== SWEEP_SUBJECT || seq <= sweep.seq)
      .map((event) => ({ subject: event.subject, seq: event.seq, facts: [factOf(event)] }));
    await applyEvents(context, sweep, deliveries);
  }
}

/**
 * A gap shows only when a later event comes. The function that this returns, called now and then,
 * takes from the log the last events of a sweep that Kafka accepted and never delivered.
 */
export function watchForLosses(context: Context): () => Promise<void> {
  let stalled = new Map<string, number>();

  return async () => {
    const behind = (await sweepsBehind(context.db, 'projector')).filter(
      (s) => s.projected < s.relayed,
    );
    const before = stalled;
    stalled = new Map();

    for (const { creation, name, projected } of behind) {
      const key = `${creation}:${projected}`;
      const since = before.get(key) ?? Date.now();
      stalled.set(key, since);
      if (Date.now() - since < LOST_MS) continue;

      context.log.warn(
        { sweep: name },
        'published events have not arrived; reading them from the log',
      );
      await catchUp(context, creation).catch((error: unknown) =>
        context.log.warn({ sweep: name, error: messageOf(error) }, 'reading the log failed'),
      );
    }
  };
}
