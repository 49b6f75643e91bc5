import { commitsAfter } from '../adapters/postgres/commits.js';
import type { Database } from '../adapters/postgres/database.js';
import { withRelayTurn } from '../adapters/postgres/relayed.js';
import { sweepsBehind } from '../adapters/postgres/sweeps.js';
import { eventsOf, type MurmurEvent } from '../core/events/event.js';

const COMMITS = 200;

/**
 * Publishes the next stretch of every sweep, at least once and in order: a position is saved only
 * after Kafka has acknowledged what lies before it. Says whether more is waiting.
 */
export async function relayOnce(
  db: Database,
  publish: (events: MurmurEvent[]) => Promise<void>,
): Promise<boolean> {
  let more = false;
  const errors: unknown[] = [];

  for (const sweep of await sweepsBehind(db, 'relay')) {
    await withRelayTurn(db, sweep.id, async (sql, position) => {
      const { rows: commits, full } = await commitsAfter(sql, sweep.id, position, COMMITS);
      await publish(commits.flatMap((commit) => eventsOf(sweep, commit)));

      more ||= full;
      return commits.at(-1)?.position ?? position;
    }).catch((error: unknown) => errors.push(error));
  }

  // A sweep that Kafka refuses, as for an event too large for the topic, holds up no other.
  if (errors.length > 0 && !more) throw errors[0];
  return more;
}
