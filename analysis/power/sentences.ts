import { primaryText } from '../../core/sweep/primary-text.js';
import { counted } from '../../core/values/text.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import { decimal, listed, points, present } from '../wording.js';
import { SURENESS, type Sizing } from './from-pilot.js';

/** With fewer clusters, the sizes that pilots give have under 75% power on average, for 80%. */
const SMALL_PILOT = 10;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function amount({ binary }: Sizing, effect: number): string {
  return binary ? points(effect).replace('+', '') : decimal(effect);
}

function testSentence({ primary, tests, named }: Sizing): string {
  const test = `The test is of ${primaryText(named)}`;
  if (tests <= 1) return `${test}, two-sided at 5%.`;
  return primary
    ? `${test}, whose ${tests} contrasts share the 5%. The figures are for the noisiest.`
    : `${test}. It is not this sweep’s primary, so it shares the 5% with all ${tests} tests of the report.`;
}

function presentSentence(sizing: Sizing): string {
  const { pilot, detectable, power, clusters, byItem } = sizing;
  const size = [pilot.items > 0 && counted(pilot.items, 'item'), counted(pilot.seeds, 'seed')];
  const opening = `With the present ${size.filter(Boolean).join(' and ')}`;

  if (clusters < FEWEST_CLUSTERS)
    return `${opening}, no effect can be found: a test needs ${FEWEST_CLUSTERS} ${byItem ? 'items' : 'seeds'}.`;
  if (detectable.effect === null)
    return `${opening}, no effect is found with ${percent(power)} power.`;

  const [effect, low, high] = [detectable.effect, detectable.low, detectable.high].map((it) =>
    it === null ? 'any size' : amount(sizing, it),
  );
  return `${opening}, the smallest difference that is found with ${percent(power)} power is ${effect} (${percent(SURENESS)} interval ${low} to ${high}).`;
}

function seedSentences(sizing: Sizing, goal: string): string[] {
  const {
    seeds,
    seeds_low: low,
    seeds_high: high,
    seeds_if_extended: extended,
    byItem,
    ceiling,
    pilot,
  } = sizing;
  if (seeds !== null) {
    const range =
      high === null ? `${decimal(low)} or more` : `from ${decimal(low)} to ${decimal(high)}`;
    return present(
      `${goal}, play ${counted(seeds, 'seed')}${byItem ? ` of these ${pilot.items} items` : ''} in a new sweep with "first_seed: ${sizing.nextSeed}".`,
      low !== high &&
        `The pilot measures the noise only roughly, so the true need may be ${range} seeds (a ${percent(SURENESS)} interval).`,
      seeds > pilot.seeds &&
        extended !== null &&
        `Adding seeds to this sweep would take ${decimal(extended)} in all, and its test would be exploratory.`,
    );
  }

  if (!byItem) return [`${goal}, no number of seeds that a sweep can have is enough.`];
  return [
    ceiling === null
      ? 'With one seed of each item, the pilot cannot tell whether more seeds would help. A second seed would show it.'
      : `More seeds will not do: with these ${pilot.items} items, no number of them gives more than ${percent(ceiling)} power.`,
  ];
}

function itemSentences({ seeds, items, pilot }: Sizing, goal: string): string[] {
  if (items === null || (seeds !== null && seeds <= pilot.seeds)) return [];

  const other = `${counted(items, 'item')} like these, with ${counted(pilot.seeds, 'seed')} each`;
  if (seeds === null) return [`${goal}, use ${other}.`];

  const ratio = (items * pilot.seeds) / (pilot.items * seeds);
  return [
    ratio < 0.9
      ? `More items would help more than more seeds: ${other}, give that power for ${percent(ratio)} of the episodes.`
      : `More items would help about as much as more seeds: ${other}, give that power too.`,
  ];
}

function designSentences(sizing: Sizing): string[] {
  const { primary, seeds, seeds_as_primary: alone, stop } = sizing;
  const keys = Object.entries(sizing.named).map(([key, value]) => `${key}: ${value}`);
  const named = `primary: { ${keys.join(', ')} }`;
  const isFewer = !primary && alone !== null && alone !== seeds;

  return present(
    isFewer && `A new sweep with "${named}" would need only ${counted(alone, 'seed')}.`,
    stop &&
      `To end sooner if the effect is larger, give a new sweep ${primary ? '' : 'this test as its primary, and '}"stop: { at: [${stop.at.join(', ')}] }" in place of seeds, with "first_seed: ${sizing.nextSeed}".`,
  );
}

export function powerSummary(sizing: Sizing): string[] {
  const { effect, power } = sizing;
  const opening = [testSentence(sizing), presentSentence(sizing)];
  if (effect === null) return opening;

  const goal = `To find a difference of ${amount(sizing, effect)} with ${percent(power)} power`;
  return [
    ...opening,
    ...seedSentences(sizing, goal),
    ...itemSentences(sizing, goal),
    ...designSentences(sizing),
  ];
}

export function powerWarnings({ clusters, byItem, silent, caveats }: Sizing): string[] {
  const unit = byItem ? 'item' : 'seed';
  return present(
    clusters < SMALL_PILOT &&
      `A pilot of ${counted(clusters, unit)} more often understates the noise than overstates it. Plan toward the upper end, or ask again with ${SMALL_PILOT} ${unit}s or more.`,
    silent.length > 0 &&
      `The pilot shows no noise for ${listed(silent.slice(0, 3))}${silent.length > 3 ? ', among others' : ''}, so the figures leave that out.`,
    ...caveats,
  );
}
