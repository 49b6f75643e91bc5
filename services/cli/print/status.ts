import { groups, sum } from 'd3-array';
import type { Cause } from '../../../core/events/cause.js';
import { hasUnusable, sharesText } from '../../../core/replies/reply-shares.js';
import { currentLook, hasStopped, stopText } from '../../../core/sweep/looks.js';
import { counted } from '../../../core/values/text.js';
import type { Status } from '../../../core/views/status.js';
import { amount, cachedShare, columns, duration, indented, joined } from './text.js';

export function progressText({ episodes, stop, pace, totals, replies }: Status): string {
  return joined(
    [
      `${amount(episodes.completed)} of ${counted(episodes.total, 'episode')}`,
      stop && `look ${currentLook(stop).index + 1} of ${stop.at.length}`,
      episodes.failed > 0 && `${amount(episodes.failed)} failed`,
      episodes.abandoned > 0 && `${amount(episodes.abandoned)} given up`,
      totals.calls > 0 && counted(totals.calls, 'call'),
      pace && pace.calls_per_second > 0 && `${pace.calls_per_second.toFixed(1)} calls/s`,
      pace?.calls_per_second === 0 && `${pace.episodes_per_second.toFixed(1)} episodes/s`,
      pace?.seconds_left ? `${duration(pace.seconds_left)} left` : null,
      replies.some(hasUnusable) && `replies ${sharesText(replies)}`,
    ],
    ', ',
  );
}

function groupText(
  group: Status['parked'][number] & Partial<Cause>,
  fate: string,
  cure: string,
): string {
  const { count, cause, episodes, traceback } = group;
  return joined([
    `${counted(count, 'episode')} ${fate}: ${cause}`,
    traceback && indented(traceback, '    '),
    `  Cure: ${cure}`,
    `  Episodes: ${episodes.join(', ')}${count > episodes.length ? ', …' : ''}`,
  ]);
}

/** What stands between the sweep and a sound result, each with its cure. */
export function troubleText({
  name,
  state,
  paused,
  failures,
  parked,
  stop,
  waiting,
  warnings,
}: Status): string {
  const rebuild = `mend the study or the table, then: murmur rebuild ${name}`;

  return joined([
    paused && `Paused: ${paused.cause}\n  Cure: ${paused.cure}`,
    state === 'stopped' && `Nothing is running this sweep. Go on with: murmur resume ${name}`,
    ...failures.map((group) => groupText(group, 'failed', group.cure)),
    ...parked.map((group) => groupText(group, 'parked by the projector', rebuild)),
    state === 'failed' && stop && !hasStopped(stop) && 'The next look waits for these episodes.',
    ...waiting.map((reason) => `Waiting: ${reason}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ]);
}

function repliesText({ replies }: Status): string {
  const chats = replies.filter((count) => count.replies > 0);

  return joined(
    groups(chats, ({ model }) => model).map(
      ([model, counts]) =>
        `${model}: ${counted(
          sum(counts, (count) => count.replies),
          'reply',
          'replies',
        )}, ${sharesText(counts)}`,
    ),
  );
}

export function statusText(status: Status): string {
  const { name, study, state, spend, limits, lag, in_flight } = status;
  const { oldest } = in_flight;
  const limited = Object.entries(limits).map(([kind, limit]) => `${kind} ${amount(limit)}`);

  const summary = joined([
    `${name} (${study}): ${state}`,
    progressText(status),
    status.stop && stopText(status.stop),
    limited.length > 0 && `Limits: ${limited.join(', ')}`,
    oldest &&
      `In flight: ${counted(in_flight.calls, 'call')}; the oldest for ${duration(oldest.seconds)}, ` +
        `to ${oldest.model} at ${oldest.replica}`,
    (state === 'running' || lag.projector > 0 || Boolean(lag.relay)) &&
      `Lag in events: ${joined([lag.relay !== null && `relay ${amount(lag.relay)}`, `projector ${amount(lag.projector)}`], ', ')}`,
  ]);
  const paid = columns(
    ['model', 'served as', 'calls', 'reused', 'tokens in', 'cached', 'tokens out', 'cost'],
    spend.map((row) => [
      row.model,
      row.served,
      row.calls,
      row.reused,
      row.input_tokens,
      cachedShare(row),
      row.output_tokens,
      row.cost,
    ]),
  );

  return joined(
    [summary, spend.length > 0 && paid, repliesText(status), troubleText(status)],
    '\n\n',
  );
}

export function statusesText(statuses: Status[]): string {
  if (statuses.length === 0) return 'There are no sweeps yet. Start one with: murmur run FILE';

  return columns(
    ['sweep', 'study', 'state', 'progress'],
    statuses.map((status) => [status.name, status.study, status.state, progressText(status)]),
  );
}
