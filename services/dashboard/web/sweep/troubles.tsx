import type { VNode } from 'preact';
import { hasStopped } from '../../../../core/sweep/looks.js';
import { counted } from '../../../../core/values/text.js';
import { sweepHref } from '../data/route.js';
import { Paused, type Controlled } from '../parts/control.js';
import { Notice, Warnings } from '../parts/notice.js';

/** What stands between the sweep and a sound result, each with its cure. */
export function Troubles({ status, onDone }: Controlled): VNode {
  const { name, state, stop, failures, parked, waiting, warnings } = status;
  const cure = `Mend the study or the table, then run: murmur rebuild ${name}`;
  const groups = [
    ...failures.map((group) => ({ ...group, fate: 'failed' })),
    ...parked.map((group) => ({ ...group, cure, fate: 'parked by the projector' })),
  ];

  return (
    <>
      <Paused status={status} onDone={onDone} />
      {state === 'stopped' && (
        <Notice tone="warning">Nothing is running this sweep. Resuming it loses no reply.</Notice>
      )}
      {groups.map(({ count, fate, cause, cure, episodes }) => (
        <Notice tone="bad">
          <strong>
            {counted(count, 'episode')} {fate}:{' '}
          </strong>
          {cause}
          <p>{cure}</p>
          <p class="links">
            {episodes.slice(0, 3).map((episode) => (
              <a href={sweepHref(name, ['episodes', episode])}>{episode}</a>
            ))}
            <a href={sweepHref(name, ['episodes'], { filter: 'failed' })}>All failed episodes</a>
          </p>
        </Notice>
      ))}
      {state === 'failed' && stop && !hasStopped(stop) && (
        <Notice tone="warning">The next look waits for these episodes.</Notice>
      )}
      {waiting.length > 0 && <Notice tone="neutral">Waiting: {waiting.join('; ')}</Notice>}
      <Warnings warnings={warnings} />
    </>
  );
}
