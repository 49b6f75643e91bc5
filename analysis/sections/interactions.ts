import { flatGroup, group } from 'd3-array';
import type { Section, VerdictOf } from '../../core/study/claim.js';
import { canonical } from '../../core/values/hash.js';
import type { Row } from '../../core/values/table.js';
import type { Arm } from '../arms.js';
import {
  COMPARISON_COLUMNS,
  comparisonRow,
  contrast,
  figuresOf,
  type Comparison,
} from '../compare.js';
import { asColumn, groupCells, nameOf, pick } from '../groups.js';
import { caveatsOf, stated, statedInBrief } from '../verdicts.js';
import { capitalised } from '../wording.js';
import type { Contrast } from './contrasts.js';
import { besideAxes, fewOf, roomFor, type Evidence } from './evidence.js';
import { axesByInterest, valuesOf } from './layout.js';

/** One contrast at two values of another axis. */
interface Interaction {
  by: string;
  at: Contrast;
  first: Contrast;
  /** The remaining axes. */
  labels: Row;
  /** `talk=true on welfare`. */
  effect: string;
  confound: string | undefined;
  comparison: Comparison;
}

function interactionsIn(evidence: Evidence, contrasts: Contrast[]): Interaction[] {
  const axes = axesByInterest(evidence);
  const byAxis = group(contrasts, ({ axis }) => axis);

  return axes.flatMap((axis, place) =>
    axes.slice(place + 1).flatMap((by) => {
      const order = [...valuesOf(evidence.cells, by)];
      const othersOf = ({ labels }: Contrast): Row =>
        pick(
          labels,
          Object.keys(labels).filter((key) => key !== by),
        );
      const alike = group(byAxis.get(axis) ?? [], (it) =>
        canonical([it.measure.name, it.value, it.control, othersOf(it)]),
      );

      return [...alike.values()].flatMap((same) => {
        const [first, ...rest] = same.toSorted(
          (a, b) => order.indexOf(a.labels[by]) - order.indexOf(b.labels[by]),
        );
        if (!first) return [];

        const labels = othersOf(first);
        const held = Object.keys(labels).length > 0 ? ` with ${nameOf(labels)}` : '';
        const effect = `${first.arms[0].name} on ${first.measure.label}${held}`;
        const armsOf = (it: Contrast): Arm[] =>
          it.arms.map((arm) => ({
            ...arm,
            name: `${arm.name} with ${nameOf(pick(it.labels, [by]))}`,
          }));

        return rest.map((at) => {
          const name = `whether the effect of ${effect} differs at ${nameOf(pick(at.labels, [by]))}`;
          const comparison = contrast(name, [...armsOf(at), ...armsOf(first)], [1, -1, -1, 1]);
          const confound = evidence.confoundIn([...at.cells, ...first.cells]);
          return { by, at, first, labels, effect, confound, comparison };
        });
      });
    }),
  );
}

function finding(
  { by, at, first, effect, confound, comparison }: Interaction,
  verdictOf: VerdictOf,
): string {
  const [a = 0, b = 0, c = 0, d = 0] = comparison.means.map(Number);
  const [here, there] = [at, first].map(({ labels }) => nameOf(pick(labels, [by])));
  const { format } = comparison;

  return stated(verdictOf(comparison), {
    found: capitalised(
      `the effect of ${effect} depends on ${by}: it is ${format(a - b)} at ${here}, and ${format(c - d)} at ${there}`,
    ),
    notFound: `There is no clear sign that the effect of ${effect} differs between ${here} and ${there}`,
    figures: figuresOf(comparison),
    confound,
  });
}

/** Whether the effect of one axis depends on another. */
export function interactions(evidence: Evidence, contrasts: Contrast[]): Section {
  const all = interactionsIn(evidence, contrasts);
  if (all.length === 0) return {};

  const values = asColumn(all.flatMap(({ at }) => [at.value, at.control]));
  const levels = asColumn(
    all.flatMap(({ by, at, first }) => [at.labels[by] ?? null, first.labels[by] ?? null]),
  );
  const claims = all.map(({ comparison }) => comparison);

  return {
    claims,
    write: (verdictOf) => ({
      findings: flatGroup(
        all,
        ({ at }) => at.measure,
        ({ at }) => at.axis,
        ({ by }) => by,
      ).flatMap(([measure, axis, by, own]) =>
        statedInBrief(
          own.map((it) => ({
            verdict: verdictOf(it.comparison),
            sentence: () => finding(it, verdictOf),
          })),
          {
            about: `whether the effect of ${axis} on ${measure.label} depends on ${by}`,
            table: 'interactions',
            ...roomFor(evidence, measure),
            mostWithheld: 0,
          },
        ),
      ),
      tables: [
        {
          name: 'interactions',
          title: 'Does the effect of one axis depend on another?',
          caption:
            'The difference is a contrast at one value of a second axis, minus the same contrast at that axis’s first value, with its interval and tests as for contrasts. ' +
            'A large p does not show that the two effects are alike; a narrow interval around 0 does.',
          warnings: fewOf(caveatsOf(claims), 2),
          headers: { interval: '95% CI', by: 'Second axis', by_value: 'At', by_control: 'Against' },
          ...besideAxes(
            {
              measure: 'text',
              axis: 'text',
              value: values.type,
              control: values.type,
              by: 'text',
              by_value: levels.type,
              by_control: levels.type,
              ...COMPARISON_COLUMNS,
            },
            groupCells(evidence).columns,
            all.map(({ by, at, first, labels, comparison }) => ({
              labels,
              row: {
                measure: at.measure.name,
                axis: at.axis,
                value: values.cast(at.value),
                control: values.cast(at.control),
                by,
                by_value: levels.cast(at.labels[by] ?? null),
                by_control: levels.cast(first.labels[by] ?? null),
                ...comparisonRow(comparison, verdictOf(comparison).adjusted),
              },
            })),
            7,
          ),
        },
      ],
    }),
  };
}
