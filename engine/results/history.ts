import { streamAfter } from '../../adapters/postgres/commits.js';
import type { Sql } from '../../adapters/postgres/database.js';
import { runDatesOf } from '../../adapters/postgres/run-dates.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { sweepFacts } from '../../core/sweep/facts.js';
import { lookSchema } from '../../core/sweep/stop.js';
import type { History } from '../../core/views/report.js';

/** What a sweep's own events say of how it came about. */
export async function historyOf({ db }: { db: Sql }, sweep: SweepRow): Promise<History> {
  const history: History = {
    sweep: sweep.name,
    dates: await runDatesOf(db, sweep.id),
    primary: sweep.primary_test,
    foreseen: [],
    reuse: sweep.reuse,
    files: [],
    additions: [],
  };
  let added = { cells: 0, items: 0 };

  for (const { facts, time, seq, position } of await streamAfter(db, -sweep.id)) {
    for (const fact of facts.map((stored) => sweepFacts.parse(stored))) {
      if (fact.type === 'sweep.defined' && fact.stop) history.stop = { ...fact.stop, looks: [] };
      // Where this was not noted, the sweeps that it took its replies from are known to count.
      if (fact.type === 'sweep.defined' && fact.primary)
        history.foreseen =
          fact.foreseen ?? fact.reuse.map((name) => ({ sweep: name, look: false }));
      if (fact.type === 'sweep.looked') history.stop?.looks.push(lookSchema.parse(fact));
      if (fact.type === 'cell.added') added.cells++;
      if (fact.type === 'item.added') added.items++;
      if (fact.type !== 'sweep.extended') continue;

      history.files = fact.files ?? history.files;
      // Positions count the episodes' events too, so they run ahead once anything has been played.
      // With `stop`, only the planned looks add anything.
      if (position > seq && !history.stop)
        history.additions.push({ time, seeds: fact.seeds, ...added });
      added = { cells: 0, items: 0 };
    }
  }
  return history;
}
