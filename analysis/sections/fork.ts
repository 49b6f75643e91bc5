import { group } from 'd3-array';
import { samplingText, treatmentOf } from '../../core/fork/treatment.js';
import { counted } from '../../core/values/text.js';
import type { Part } from '../combine.js';
import { listed, present } from '../wording.js';
import type { Evidence } from './evidence.js';
import { turningPoints } from './turning-points.js';

/** What the treated arm of a fork was given, as the sentence that opens its answer. */
export function whatWasDone({ cells, describe }: Evidence): string | undefined {
  const treated = cells
    .flatMap((cell) => treatmentOf(cell) ?? [])
    .filter(({ arm }) => arm === 'treated');
  if (treated.length === 0) return undefined;
  return `In the treated arm, ${[...new Set(treated.map(describe))].join('; or ')}.`;
}

/** Says what was forked and how far the result reaches, and gives a fork from every round its table. */
export function forkSection(evidence: Evidence): Part {
  const [first] = evidence.cells.flatMap((cell) => treatmentOf(cell) ?? []);
  if (!first) return {};

  const units = evidence.cells.flatMap(evidence.unitsIn);
  const branches = units.flatMap(({ branch }) => branch ?? []);
  const parents = [...new Map(branches.map(({ parent }) => [parent.episode, parent])).values()];
  const perCell = [...group(parents, ({ cell }) => cell).values()];
  const alone = perCell.filter(({ length }) => length === 1).length;

  const sampling =
    first.arm === null
      ? 'Each is resampled from each of its rounds.'
      : `${samplingText(first, parents[0]?.preceding?.at(-1))} in both arms, and the measures cover whole episodes, with the past that the arms share.`;

  function reach(): string {
    if (parents.length === 1) {
      return `With one parent, this report speaks of episode ${parents[0]?.episode} alone: its intervals are over that episode’s branches, and say nothing of other episodes.`;
    }

    const kinds = ['item', 'parent'].filter((by) => units.some((it) => it.clusteredBy === by));
    const lone = `${counted(alone, 'cell')} of ${first?.sweep} there is one parent, and a result there speaks of that episode alone.`;
    if (kinds.length === 0) return `In ${lone}`;

    const clustered = `Intervals and tests are clustered by ${listed(kinds, 'disjunction')}`;
    return alone === 0 ? `${clustered}.` : `${clustered}, but in ${lone}`;
  }

  const finding = present(
    `This is a fork of ${counted(parents.length, 'episode')} of ${first.sweep}.`,
    // Without a measure there is no answer to say it.
    evidence.measures.length === 0 && whatWasDone(evidence),
    sampling,
    reach(),
  ).join(' ');
  return [
    first.arm === null ? turningPoints(evidence) : {},
    { findings: parents.length > 0 ? [finding] : [] },
  ];
}
