import type { VNode } from 'preact';
import { counted } from '../../../../core/values/text.js';
import type { Status } from '../../../../core/views/status.js';
import { amount, duration, joined } from '../../../cli/print/text.js';

export function Progress({ status: { episodes, pace, in_flight } }: { status: Status }): VNode {
  const { total, completed, failed, abandoned } = episodes;
  const width = (count: number): { width: string } => ({ width: `${(100 * count) / total}%` });
  const text = joined(
    [
      `${amount(completed)} of ${counted(total, 'episode')}`,
      failed > 0 && `${amount(failed)} failed`,
      abandoned > 0 && `${amount(abandoned)} given up`,
      in_flight.calls > 0 && `${counted(in_flight.calls, 'call')} in flight`,
      pace?.seconds_left ? `${duration(pace.seconds_left)} left` : null,
    ],
    ' · ',
  );

  return (
    <div class="progress">
      <div
        class="track"
        role="progressbar"
        aria-label="Episodes completed"
        aria-valuenow={completed}
        aria-valuemax={total}
      >
        <span class="done" style={width(completed)} />
        {failed + abandoned > 0 && <span class="lost" style={width(failed + abandoned)} />}
      </div>
      <span>{text}</span>
    </div>
  );
}
