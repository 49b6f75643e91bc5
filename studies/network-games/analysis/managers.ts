import { greatest, least, mean } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { contrast, rose } from '../../../analysis/compare.js';
import { decimal, percent } from '../../../analysis/wording.js';
import { pairedEffects, type Effect } from './paired-effects.js';
import { linksIn, onRandomLinks, type Sample, type Samples } from './samples.js';
import { seriesOf, WIRING, type Series } from './series.js';

/** Random links that spend as much on average: one budget, or a lottery between the two around it. */
function matching(spent: number, random: Sample[]): (Sample & { share: number })[] {
  const fewer = random.filter((it) => linksIn(it) <= spent);
  const more = random.filter((it) => linksIn(it) >= spent);
  const [below, above] = [greatest(fewer, linksIn), least(more, linksIn)];
  if (!below || !above) return [];
  if (below === above) return [{ ...below, share: 1 }];

  const share = (spent - linksIn(below)) / (linksIn(above) - linksIn(below));
  return [
    { ...below, share: 1 - share },
    { ...above, share },
  ];
}

function effectsIn({ name, labels, columns, samples: all }: Series): (Effect | string)[] {
  const filled = all.filter(({ n }) => n > 0);
  const managed = filled.filter(({ params: it }) => it.manager && it.links > 0 && it.rounds > 1);

  return managed.map((sample) => {
    const { links, rounds } = sample.params;
    const manager = String(sample.cell.labels.manager);
    const spent = (mean(sample.observations, (it) => it.linkRounds) ?? 0) / (rounds - 1);
    const who = `the manager ${manager} with a budget of ${links} links`;

    const controls = matching(spent, filled.filter(onRandomLinks));
    if (controls.length === 0) {
      return `In ${name}, ${who} spent ${decimal(spent)} a round, and cannot be compared at equal spend. Add cells with no manager and links of 0 and ${links}.`;
    }

    const samples = [sample, ...controls];
    const weights = [1, ...controls.map(({ share }) => -share)];
    const against = controls.map(
      ({ params, share }) => `${params.links}${share < 1 ? ` (${percent(share)})` : ''}`,
    );

    const claim = contrast(`${who} against random links in ${name}`, samples, weights);
    const said = {
      found: `In ${name}, ${who} gave ${rose(claim) ? 'more' : 'less'} welfare than random links at equal spend`,
      notFound: `In ${name}, ${who} did not clearly differ from random links at equal spend`,
    };
    const own = { manager, links, spent, random_links: against.join(', ') };
    return { name, columns, samples, claim, said, labels: { ...labels, ...own } };
  });
}

/** Each manager against random links that cost as many link-rounds. */
export function managers(played: Samples): Part {
  const found = seriesOf(played, WIRING, { fewest: 1 }).flatMap(effectsIn);
  const effects = found.filter((it) => typeof it !== 'string');

  const table = pairedEffects(effects, {
    name: 'managers',
    title: 'Does a manager do better than random links?',
    caption:
      'Discounted welfare under a manager, less that under random links. Spent is its mean links a round. ' +
      'Where no budget of random links equals that, the two around it are weighted as a lottery that spends as much on average.',
    about: 'managers',
    fields: { manager: 'text', links: 'integer', spent: 'number', random_links: 'text' },
  });
  return [table, { warnings: found.filter((it) => typeof it === 'string') }];
}
