import { group } from 'd3-array';
import type { VNode } from 'preact';
import { stopText } from '../../../../core/sweep/looks.js';
import { counted } from '../../../../core/values/text.js';
import type { Status } from '../../../../core/views/status.js';
import { sweepHref } from '../data/route.js';
import { Control, Paused, type Controlled } from './control.js';
import { Progress } from './progress.js';
import { StateBadge } from './state-badge.js';
import { Values } from './values.js';
import { costName, costText } from './wording.js';

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function causesOf({ failures, parked, waiting }: Status): string[] {
  return [
    ...failures.map(({ count, cause }) => `${counted(count, 'episode')} failed: ${cause}`),
    ...parked.map(({ count, cause }) => `${counted(count, 'episode')} parked: ${cause}`),
    ...waiting.map((reason) => `Waiting: ${reason}`),
  ];
}

function SweepLine(props: Controlled): VNode {
  const { status } = props;
  const { name, study, parent, created, state, stop, totals } = status;
  const { calls, tokens, cost } = totals;

  return (
    <div class="summary">
      <div>
        <div class="heading">
          <h2>
            <a href={sweepHref(name)}>{name}</a>
          </h2>
          <StateBadge state={state} />
        </div>
        <p class="muted">
          {parent?.kind ?? study} · {DATE.format(new Date(created))}
        </p>
      </div>
      <Progress status={status} />
      {calls > 0 ? (
        <Values large values={{ calls, tokens, [costName(status)]: costText(cost) }} />
      ) : (
        <p class="muted">No model calls paid for</p>
      )}
      <Control {...props} />
      {stop && <p class="muted looks">{stopText(stop)}</p>}
      <Paused {...props} />
      {causesOf(status).map((cause) => (
        <p class="cause">{cause}</p>
      ))}
    </div>
  );
}

/** Sweeps, the newest first, each with its forks and scores under it. */
export function SweepTree({
  sweeps,
  onDone,
}: { sweeps: Status[] } & Pick<Controlled, 'onDone'>): VNode {
  const newestFirst = sweeps.toSorted((a, b) => b.created.localeCompare(a.created));
  const created = new Map(sweeps.map((sweep) => [sweep.name, sweep.created]));
  // A younger sweep of the parent's name has taken the place of one that was removed.
  const byParent = group(newestFirst, ({ parent, created: own }) => {
    const since = parent && created.get(parent.sweep);
    return parent && since && since <= own ? parent.sweep : null;
  });

  function branch(parent: string | null): VNode | undefined {
    const own = byParent.get(parent);
    return (
      own && (
        <ul
          class={parent === null ? 'sweeps' : 'offspring'}
          aria-label={parent === null ? undefined : `Forks and scores of ${parent}`}
        >
          {own.map((status) => (
            <li key={status.name} class={parent === null ? 'card' : undefined}>
              <SweepLine status={status} onDone={onDone} />
              {branch(status.name)}
            </li>
          ))}
        </ul>
      )
    );
  }
  return <>{branch(null)}</>;
}
