import { curveAxis } from '../../../analysis/power/figure.js';
import { counted } from '../../../core/values/text.js';
import type { Power } from '../../../core/views/power.js';
import { amount, columns, duration, joined } from './text.js';

const BAR_WIDTH = 25;
const MOST_CONTRASTS = 12;

const percent = (share: number): string => `${Math.round(100 * share)}%`.padStart(4);

function billText({ episodes, calls, tokens, cost, seconds }: Power): string | false {
  const parts = [
    counted(episodes ?? 0, 'episode'),
    calls !== null && calls > 0 && `about ${counted(calls, 'call')}`,
    tokens !== null && tokens > 0 && counted(tokens, 'token'),
    cost !== null && `a cost of ${amount(cost)}`,
    seconds !== null && `${duration(seconds)} at the pilot’s pace`,
  ];
  return episodes !== null && `That size is ${joined(parts, ', ')}.`;
}

function curveText(power: Power): string | false {
  const axis = curveAxis(power);
  const rows = power.curve.map((point) => [
    point[axis],
    percent(point.power),
    `${percent(point.low)} to ${percent(point.high)}`,
    '█'.repeat(Math.round(BAR_WIDTH * point.power)),
  ]);
  return rows.length > 0 && columns([axis, 'power', '90% interval', ''], rows);
}

function contrastsText({ contrasts, effect }: Power): string | false {
  if (contrasts.length < 2) return false;

  const rows = contrasts
    .slice(0, MOST_CONTRASTS)
    .map((it) => [it.name, it.sd, effect === null ? it.detectable : it.seeds]);
  return joined([
    columns(['contrast', 'SD', effect === null ? 'smallest effect' : 'seeds'], rows),
    contrasts.length > MOST_CONTRASTS && `--json has all ${contrasts.length}.`,
  ]);
}

export function powerText(power: Power): string {
  return joined(
    [
      joined(power.summary),
      billText(power),
      curveText(power),
      contrastsText(power),
      joined(power.warnings.map((warning) => `Warning: ${warning}`)),
      power.effect === null && 'Add --effect for the seeds that an effect needs.',
    ],
    '\n\n',
  );
}
