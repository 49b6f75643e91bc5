import { commitsAfter } from '../../adapters/postgres/commits.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { eventDataSchemas } from '../../core/events/event-schemas.js';
import { eventsOf, eventType, type EventPage } from '../../core/events/event.js';
import { InputError, suggest } from '../../core/input/errors.js';
import { studyOf, type Context } from '../context.js';

const COMMITS = 50;

/** The event types in a comma-separated list, in full or as `agent.acted`. Refuses an unknown one. */
export function eventTypesFor(context: Context, sweep: SweepRow, list: string): string[] {
  if (list === '') return [];
  const known = [...eventDataSchemas([studyOf(context, sweep)]).keys()];

  return list.split(',').map((name) => {
    const type = [name, eventType(name)].find((form) => known.includes(form));
    if (type) return type;
    throw new InputError(`there is no event type "${name}"; ${suggest(eventType(name), known)}`);
  });
}

/** The next events after a position, of these types or of all. */
export async function eventsAfter(
  { db }: Context,
  sweep: SweepRow,
  { after, limit, types }: { after: number; limit: number; types: string[] },
): Promise<EventPage> {
  const { rows: commits } = await commitsAfter(db, sweep.id, after, Math.min(COMMITS, limit));
  const read = commits
    .flatMap((commit) => eventsOf(sweep, commit))
    .filter(({ position }) => position > after)
    .slice(0, limit);
  const reached = read.at(-1)?.position ?? after;

  return {
    events: read.filter(({ type }) => types.length === 0 || types.includes(type)),
    after: reached,
    more: read.length > 0 && reached < sweep.position,
  };
}
