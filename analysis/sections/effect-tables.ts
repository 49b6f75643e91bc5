import { counted } from '../../core/values/text.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import { allowingFor } from '../after-looks.js';
import type { Part } from '../combine.js';
import { changingWith, comparedAxes, type Effect, type Effects } from '../effects.js';
import { adjustedP, ends, type Fields } from '../fields.js';
import { asColumn } from '../groups.js';
import { tableSection, type Layout } from '../table.js';
import { caveatsOf } from '../verdicts.js';
import { fewOf, listed, present } from '../wording.js';
import { besideAxes, type Evidence } from './evidence.js';

const ABOUT: Fields<Effect> = {
  measure: ['text', ({ measure }) => measure.name],
  axis: ['text', ({ axis }) => axis],
};

function testFields({ stop }: Evidence): Fields<Effect> {
  return {
    ...ends(({ comparison }: Effect) => comparison.interval()),
    p: ({ comparison: { p }, isPrimary }) => (isPrimary ? allowingFor(stop, p) : p),
    p_adjusted: adjustedP,
  };
}

function layoutFor(
  effects: Effect[],
  evidence: Evidence,
): Pick<Layout<Effect>, 'fields' | 'contrastOf'> {
  const { type, cast } = asColumn(effects.flatMap(({ value, control }) => [value, control]));
  return {
    contrastOf: ({ measure, axis, value, control, labels }) =>
      axis === null ? null : { measure: measure.name, axis, value, control, held: labels },
    fields: besideAxes(evidence, effects, 4, {
      ...ABOUT,
      value: [type, ({ value }) => cast(value)],
      control: [type, ({ control }) => cast(control)],
      n: ['integer', ({ comparison }) => comparison.n],
      difference: ({ comparison }) => comparison.difference,
      ...testFields(evidence),
    }),
  };
}

function table(
  effects: Effect[],
  { stop }: Evidence,
  { caption, warnings = [], ...layout }: Layout<Effect>,
): Part {
  const tested = effects.flatMap(({ claim, comparison }) => (claim ? comparison : []));
  const gaps = tested.flatMap(({ name, dropped }) =>
    dropped > 0 ? `On ${name}: ${counted(dropped, 'pair lacks', 'pairs lack')} an outcome.` : [],
  );
  const [primary] = effects.filter(({ comparison }) => comparison.primary);

  return tableSection(effects, {
    ...layout,
    caption: present(
      caption,
      primary &&
        `The primary test, of ${primary.measure.name}${primary.axis === null ? '' : ` along ${primary.axis}`}, is adjusted only for its own rows${stop ? ', and its p and interval allow for the planned looks' : ''}.`,
    ).join(' '),
    warnings: [...warnings, ...fewOf(gaps), ...fewOf(caveatsOf(tested), 3)],
    headers: { interval: '95% CI' },
  });
}

function contrastsCaption({ forked }: Evidence): string {
  return (
    `The difference is the value’s mean minus the control’s, over n pairs of episodes with the same ${forked ? 'parent and branch' : 'item and seed'}, with a 95% interval. ` +
    `p flips the signs of whole ${forked ? 'items, or of parents where there are no items, or of branches where there is one parent' : 'items, or of seeds where there are no items'}, and so tests whether one arm tends to lie above the other. ` +
    `The adjusted p allows for every test in this report. It is 1 where the arms differ in fewer than ${FEWEST_CLUSTERS} ${forked ? 'items, parents or branches' : 'items or seeds'}.`
  );
}

export function effectTables(
  evidence: Evidence,
  { contrasts, mainEffects, trends }: Effects,
): Part {
  const reached = new Set(contrasts.flatMap(({ axis }) => changingWith(axis ?? '', evidence)));
  const tangled = listed(comparedAxes(evidence).filter((axis) => !reached.has(axis)));

  const main = table(mainEffects, evidence, {
    name: 'main_effects',
    title: 'Each axis, averaged over the others',
    caption:
      'The mean of a contrast over every setting of the other axes, each with the same weight. It is tested as a contrast is, and n counts the pairs of all those settings.',
    ...layoutFor(mainEffects, evidence),
  });
  const slopes = table(trends, evidence, {
    name: 'trends',
    title: 'Trends along numeric axes',
    caption:
      'The least-squares change in the measure for one unit of the axis, averaged over the other axes, with a 95% interval. It is tested as a contrast is. A rise and a fall can cancel in it.',
    fields: besideAxes(evidence, trends, 2, {
      ...ABOUT,
      slope: ({ comparison }) => comparison.difference,
      ...testFields(evidence),
    }),
  });
  const each = table(contrasts, evidence, {
    name: 'contrasts',
    title: 'Each value of an axis against its first',
    caption: contrastsCaption(evidence),
    untested: `what is measured changes with ${listed(evidence.incomparable)}, so nothing can be claimed across it`,
    warnings: present(
      tangled && `No two cells differ in ${tangled} alone, so there is no contrast for that.`,
    ),
    ...layoutFor(contrasts, evidence),
  });
  return [mainEffects.length > 0 ? main : {}, trends.length > 0 ? slopes : {}, each];
}
