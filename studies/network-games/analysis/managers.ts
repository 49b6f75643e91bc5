import { greatest, least, mean } from 'd3-array';
import { contrast } from '../../../analysis/compare.js';
import { decimal, percent } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import { pairedEffects, type Effect } from './paired-effects.js';
import type { Results } from './results.js';
import { onRandomLinks, seriesOf, WIRING, type Sample, type Series } from './samples.js';

/** Random links that spend as much on average: one budget, or a lottery between the two around it. */
function matching(spent: number, random: Sample[]): { sample: Sample; share: number }[] {
  const linksOf = ({ cell }: Sample): number => cell.params.links;
  const below = greatest(
    random.filter((it) => linksOf(it) <= spent),
    linksOf,
  );
  const above = least(
    random.filter((it) => linksOf(it) >= spent),
    linksOf,
  );
  if (!below || !above) return [];
  if (below === above) return [{ sample: below, share: 1 }];

  const share = (spent - linksOf(below)) / (linksOf(above) - linksOf(below));
  return [
    { sample: below, share: 1 - share },
    { sample: above, share },
  ];
}

function effectsIn({ name, labels, samples }: Series): (Effect | string)[] {
  const random = samples.filter(({ cell, n }) => onRandomLinks(cell) && n > 0);
  const managed = samples.filter(
    ({ cell: { params }, n }) => params.manager && params.links > 0 && params.rounds > 1 && n > 0,
  );

  return managed.map((sample) => {
    const { links, rounds } = sample.cell.params;
    const manager = String(sample.cell.labels.manager);
    const spent = (mean(sample.observations, (it) => it.linkRounds) ?? 0) / (rounds - 1);
    const who = `the manager ${manager} with a budget of ${links} links`;

    const controls = matching(spent, random);
    if (controls.length === 0) {
      return `In ${name}, ${who} spent ${decimal(spent)} a round, and cannot be compared at equal spend. Add cells with no manager and links of 0 and ${links}.`;
    }

    const arms = [sample, ...controls.map((it) => it.sample)];
    const weights = [1, ...controls.map(({ share }) => -share)];
    const against = controls
      .map(
        ({ sample: { cell }, share }) =>
          `${cell.params.links}${share < 1 ? ` (${percent(share)})` : ''}`,
      )
      .join(', ');

    return {
      name,
      samples: arms,
      claim: contrast(`${who} against random links in ${name}`, arms, weights),
      weights,
      labels: { ...labels, manager, links, spent, random_links: against },
      wording: {
        more: `In ${name}, ${who} gave more welfare than random links at equal spend`,
        less: `In ${name}, ${who} gave less welfare than random links at equal spend`,
        notFound: `In ${name}, ${who} did not clearly differ from random links at equal spend`,
      },
    };
  });
}

/** Each manager against random links that cost as many link-rounds. */
export function managers(results: Results): Section {
  const { columns, series } = seriesOf(results, WIRING, { fewest: 1 });
  const found = series.flatMap(effectsIn);

  const draft = pairedEffects(
    found.filter((it) => typeof it !== 'string'),
    'managers',
    {
      name: 'managers',
      title: 'Does a manager do better than random links?',
      caption:
        'Discounted welfare under a manager, less that under random links. Spent is its mean links a round. ' +
        'Where no budget of random links equals that, the two around it are weighted as a lottery that spends as much on average.',
      columns: {
        ...columns,
        manager: 'text',
        links: 'integer',
        spent: 'number',
        random_links: 'text',
      },
    },
  );
  const warnings = found.filter((it) => typeof it === 'string');
  return { ...draft, write: (verdictOf) => ({ ...draft.write(verdictOf), warnings }) };
}
