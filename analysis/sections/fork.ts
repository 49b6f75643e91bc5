import { group } from 'd3-array';
import { treatmentOf, treatmentText } from '../../core/fork/treatment.js';
import { counted } from '../../core/values/text.js';
import type { Part } from '../combine.js';
import type { Evidence } from './evidence.js';
import { turningPoints } from './turning-points.js';

/** Says what was forked and how far the result reaches, and gives a fork from every round its table. */
export function forkSection(evidence: Evidence): Part {
  const treatments = evidence.cells.flatMap((cell) => treatmentOf(cell) ?? []);
  const [first] = treatments;
  if (!first) return {};

  const branches = evidence.cells.flatMap(evidence.unitsIn).flatMap(({ branch }) => branch ?? []);
  const parents = [...new Map(branches.map(({ parent }) => [parent.episode, parent])).values()];
  const perCell = [...group(parents, ({ cell }) => cell).values()];
  const alone = perCell.filter(({ length }) => length === 1).length;

  const changes = new Set(treatments.filter(({ arm }) => arm === 'treated').map(treatmentText));
  const done =
    first.arm === null
      ? 'Each is resampled from each of its rounds.'
      : `In the treated arm ${[...changes].join('; or ')}. Sampling starts anew in round ${first.resampled} in both arms, and the measures cover whole episodes, with the past that the arms share.`;

  function reach(): string {
    if (parents.length === 1) {
      return `With one parent, this report speaks of episode ${parents[0]?.episode} alone: its intervals are over that episode’s branches, and say nothing of other episodes.`;
    }
    if (alone === 0) return 'Intervals and tests are clustered by parent.';
    return `Intervals and tests are clustered by parent, but in ${counted(alone, 'cell')} of ${first?.sweep} there is one parent, and a result there speaks of that episode alone.`;
  }

  const opening = `This is a fork of ${counted(parents.length, 'episode')} of ${first.sweep}. ${done}`;
  return [
    first.arm === null ? turningPoints(evidence) : {},
    { findings: parents.length > 0 ? [`${opening} ${reach()}`] : [] },
  ];
}
