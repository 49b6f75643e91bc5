import { groups, sort } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { compare, contrast, rose } from '../../../analysis/compare.js';
import { everyPair } from '../../../analysis/controls.js';
import { pairedEffects, type Effect } from './paired-effects.js';
import { linksIn, onRandomLinks, type Sample, type Samples } from './samples.js';
import { seriesOf, WIRING, type Series } from './series.js';

const modelIn = ({ cell }: Sample): string => String(cell.labels.model);

/** Each with every one before it, which is its reference. */
function withEarlier<T>(all: T[]): [reference: T, later: T][] {
  return sort(everyPair(all), ([, later]) => all.indexOf(later));
}

/** Every two models' welfare in each cell. */
export function modelLevels(played: Samples): Part {
  const effects = seriesOf(played, ['model']).flatMap(({ name, labels, columns, samples }) =>
    withEarlier(samples).map(([b, a]): Effect => {
      const [model, reference] = [modelIn(a), modelIn(b)];
      const claim = compare(`the welfare of ${model} against ${reference} in ${name}`, a, b);
      const said = {
        found: `In ${name}, ${model} reached ${rose(claim) ? 'more' : 'less'} welfare than ${reference}`,
        notFound: `In ${name}, ${model} and ${reference} showed no clear difference in welfare`,
      };
      const row = { name, columns, labels: { ...labels, model, reference }, samples: [a, b] };
      return { ...row, claim, said: b === samples[0] ? undefined : said };
    }),
  );

  return pairedEffects(effects, {
    name: 'model_welfare',
    title: 'Do the models reach the same welfare?',
    caption: 'A model’s discounted welfare less the reference model’s.',
    about: 'the later models against each other',
    fields: { model: 'text', reference: 'text' },
  });
}

function gainsIn({ name, labels, columns, samples: all }: Series): Effect[] {
  return withEarlier(groups(all, modelIn)).flatMap(([[reference, others], [model, own]]) => {
    const shared = sort(own, linksIn).flatMap((a) =>
      others.filter((b) => linksIn(b) === linksIn(a)).map((b) => ({ a, b })),
    );
    const [fewest, most] = [shared[0], shared.at(-1)];
    if (!fewest || !most || fewest === most) return [];

    const [from_links, to_links] = [linksIn(fewest.a), linksIn(most.a)];
    const samples = [most.a, fewest.a, most.b, fewest.b];
    const step = `In ${name}, going from ${from_links} to ${to_links} links`;
    const about = `what ${model} and ${reference} gained from links in ${name}`;

    const claim = contrast(about, samples, [1, -1, -1, 1]);
    const said = {
      found: `${step} was ${rose(claim) ? 'better' : 'worse'} for ${model} than for ${reference}`,
      notFound: `${step} was not clearly better or worse for ${model} than for ${reference}`,
    };
    const compared = { from_links, to_links, model, reference };
    return { name, columns, samples, claim, said, labels: { ...labels, ...compared } };
  });
}

/** What each model gains from the smallest budget that both have to the largest. */
export function modelGains(played: Samples): Part {
  const series = seriesOf(played, ['model', ...WIRING], { among: onRandomLinks });

  return pairedEffects(series.flatMap(gainsIn), {
    name: 'model_gains',
    title: 'Do links do the same for every model?',
    caption:
      'A model’s change in discounted welfare from the fewest random links to the most, less the reference model’s.',
    about: 'whether models gain alike from links',
    fields: { from_links: 'integer', to_links: 'integer', model: 'text', reference: 'text' },
  });
}
