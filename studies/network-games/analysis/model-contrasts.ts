import { groups, sort } from 'd3-array';
import { compare, contrast } from '../../../analysis/compare.js';
import type { Section } from '../../../core/study/claim.js';
import { pairedEffects, type Effect } from './paired-effects.js';
import type { Results } from './results.js';
import { onRandomLinks, seriesOf, WIRING, type Sample } from './samples.js';

function everyPair<T>(values: T[]): [later: T, earlier: T][] {
  return values.flatMap((later, n) =>
    values.slice(0, n).map((earlier): [T, T] => [later, earlier]),
  );
}

const modelIn = ({ cell }: Sample): string => String(cell.labels.model);
const linksIn = ({ cell }: Sample): number => cell.params.links;

/** Every two models' welfare in each cell. */
export function modelLevels(results: Results): Section {
  const { columns, series } = seriesOf(results, ['model']);

  const effects = series.flatMap(({ name, labels, samples }) =>
    everyPair(samples).map(([a, b]): Effect => {
      const [model, reference] = [modelIn(a), modelIn(b)];
      const wording = {
        more: `In ${name}, ${model} reached more welfare than ${reference}`,
        less: `In ${name}, ${model} reached less welfare than ${reference}`,
        notFound: `In ${name}, ${model} and ${reference} showed no clear difference in welfare`,
      };
      return {
        name,
        samples: [a, b],
        claim: compare(`the welfare of ${model} against ${reference} in ${name}`, a, b),
        labels: { ...labels, model, reference },
        wording: b === samples[0] ? undefined : wording,
      };
    }),
  );

  return pairedEffects(effects, 'the later models against each other', {
    name: 'model_welfare',
    title: 'Do the models reach the same welfare?',
    caption: 'A model’s discounted welfare less the reference model’s.',
    columns: { ...columns, model: 'text', reference: 'text' },
  });
}

/** What each model gains from the smallest budget that both have to the largest. */
export function modelGains(results: Results): Section {
  const { columns, series } = seriesOf(results, ['model', ...WIRING], { among: onRandomLinks });

  const effects = series.flatMap(({ name, labels, samples }) =>
    everyPair(groups(samples, modelIn)).flatMap(([[model, own], [reference, others]]): Effect[] => {
      const shared = sort(own, linksIn).flatMap((a) =>
        others.filter((b) => linksIn(b) === linksIn(a)).map((b) => ({ a, b })),
      );
      const [fewest, most] = [shared[0], shared.at(-1)];
      if (!fewest || !most || fewest === most) return [];

      const [from_links, to_links] = [linksIn(fewest.a), linksIn(most.a)];
      const arms = [most.a, fewest.a, most.b, fewest.b];
      const step = `In ${name}, going from ${from_links} to ${to_links} links`;
      const about = `what ${model} and ${reference} gained from links in ${name}`;

      return [
        {
          name,
          samples: arms,
          claim: contrast(about, arms, [1, -1, -1, 1]),
          labels: { ...labels, from_links, to_links, model, reference },
          wording: {
            more: `${step} was better for ${model} than for ${reference}`,
            less: `${step} was worse for ${model} than for ${reference}`,
            notFound: `${step} was not clearly better or worse for ${model} than for ${reference}`,
          },
        },
      ];
    }),
  );

  return pairedEffects(effects, 'whether models gain alike from links', {
    name: 'model_gains',
    title: 'Do links do the same for every model?',
    caption:
      'A model’s change in discounted welfare from the fewest random links to the most, less the reference model’s.',
    columns: {
      ...columns,
      from_links: 'integer',
      to_links: 'integer',
      model: 'text',
      reference: 'text',
    },
  });
}
