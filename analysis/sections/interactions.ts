import { group } from 'd3-array';
import { canonical } from '../../core/values/hash.js';
import type { Arm } from '../arms.js';
import type { Part } from '../combine.js';
import { contrast, figuresOf, type Comparison } from '../compare.js';
import { againstFirst, everyPair, heldStill } from '../controls.js';
import { unlikeAxes, type Effect } from '../effects.js';
import { COMPARED, type Result } from '../fields.js';
import { asColumn, nameOf, pick, valuesOf } from '../groups.js';
import { tableSection } from '../table.js';
import { caveatsOf, type Wording } from '../verdicts.js';
import { fewOf } from '../wording.js';
import { precisionOf } from './effect-wording.js';
import { besideAxes, type Evidence } from './evidence.js';
import { axesByInterest } from './layout.js';

/** One contrast at two values of another axis. Its labels are the remaining axes. */
export interface Interaction extends Result {
  by: string;
  at: Effect;
  first: Effect;
  /** `talk=true on welfare`. */
  effect: string;
  confound: string | undefined;
  comparison: Comparison;
}

export function interactionsIn(evidence: Evidence, contrasts: Effect[]): Interaction[] {
  const axes = axesByInterest(evidence);
  const byAxis = group(contrasts, ({ axis }) => axis);
  const byFirstCell = group(
    contrasts,
    ({ measure }) => measure,
    ({ cells }) => cells[0],
  );

  return everyPair(axes).flatMap(([axis, by]) => {
    const order = [...valuesOf(evidence.cells, by)];
    const placeOf = ({ labels }: Effect): number => order.indexOf(labels[by] ?? null);
    const armsOf = ({ strata, labels }: Effect): Arm[] =>
      strata
        .flatMap(({ arms }) => arms)
        .map((arm) => ({ ...arm, name: `${arm.name} with ${nameOf(pick(labels, [by]))}` }));
    const alike = group(byAxis.get(axis) ?? [], (it) =>
      canonical([it.measure.name, it.value, it.control, heldStill(it.labels, [by])]),
    );
    const pairs = [...alike.values()]
      .flatMap((same) => againstFirst(same, placeOf))
      .filter(([{ measure }]) => !unlikeAxes(measure, evidence).includes(by));

    return pairs.map(([at, first]) => {
      const { [by]: _, ...labels } = first.labels;
      const held = Object.keys(labels).length > 0 ? ` with ${nameOf(labels)}` : '';
      const effect = `${first.strata[0]?.arms[0]?.name} on ${first.measure.label}${held}`;
      const name = `whether the effect of ${effect} differs at ${nameOf(pick(at.labels, [by]))}`;
      const plain = contrast(name, [...armsOf(at), ...armsOf(first)], [1, -1, -1, 1]);
      const obstacle = plain.obstacle ?? evidence.obstacleTo(at.measure);
      const cells = [...at.cells, ...first.cells];
      // It is the same sum of cells along either axis.
      const restsOn = cells
        .flatMap((cell) => byFirstCell.get(at.measure)?.get(cell) ?? [])
        .filter((it) => it.cells.every((cell) => cells.includes(cell)))
        .map(({ comparison }) => comparison);
      const comparison = { ...plain, obstacle, restsOn };
      const confound = evidence.confoundIn(cells);
      return { by, at, first, labels, effect, confound, comparison, claim: comparison };
    });
  });
}

export function interactionWording({
  by,
  at,
  first,
  effect,
  confound,
  comparison,
}: Interaction): Wording {
  const [a = 0, b = 0, c = 0, d = 0] = comparison.means.map(Number);
  const [here, there] = [at, first].map(({ labels }) => nameOf(pick(labels, [by])));
  const { change: format } = precisionOf(comparison);

  return {
    found: `The effect of ${effect} depends on ${by}: it is ${format(a - b)} at ${here}, and ${format(c - d)} at ${there}`,
    notFound: `There is no clear sign that the effect of ${effect} differs between ${here} and ${there}`,
    figures: `the two differ by ${figuresOf(comparison, format)}`,
    confound,
  };
}

/** Whether the effect of one axis depends on another. */
export function interactionTable(evidence: Evidence, all: Interaction[]): Part {
  if (all.length === 0) return {};

  const values = asColumn(all.flatMap(({ at }) => [at.value, at.control]));
  const levels = asColumn(
    all.flatMap(({ by, at, first }) => [at.labels[by] ?? null, first.labels[by] ?? null]),
  );

  return tableSection(all, {
    name: 'interactions',
    title: 'Does the effect of one axis depend on another?',
    caption:
      'The difference is a contrast at one value of a second axis, minus the same contrast at that axis’s first value, with its interval and tests as for contrasts. ' +
      'A large p does not show that the two effects are alike; a narrow interval around 0 does.',
    warnings: fewOf(caveatsOf(all.map(({ comparison }) => comparison)), 2),
    headers: { interval: '95% CI', by: 'Second axis', by_value: 'At', by_control: 'Against' },
    fields: besideAxes(evidence, all, 7, {
      measure: ['text', ({ at }) => at.measure.name],
      axis: ['text', ({ at }) => at.axis],
      value: [values.type, ({ at }) => values.cast(at.value)],
      control: [values.type, ({ at }) => values.cast(at.control)],
      by: ['text', ({ by }) => by],
      by_value: [levels.type, ({ at, by }) => levels.cast(at.labels[by] ?? null)],
      by_control: [levels.type, ({ first, by }) => levels.cast(first.labels[by] ?? null)],
      ...COMPARED,
    }),
  });
}
