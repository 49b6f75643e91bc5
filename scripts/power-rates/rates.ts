import { mean, range } from 'd3-array';
import { judgeStudy } from '../../analysis/analyse-study.js';
import { sizeFromPilot, type Sizing } from '../../analysis/power/from-pilot.js';
import { decideLook } from '../../analysis/stopping.js';
import type { AnyData } from '../../analysis/units/read-units.js';
import { currentLook, hasStopped } from '../../core/sweep/looks.js';
import type { Stopping, StopPlan } from '../../core/sweep/stop.js';
import { randomFrom } from '../../core/values/random.js';
import { tTail } from '../../stats/distributions.js';
import { clusteredMean } from '../../stats/mean-interval.js';
import { pairedTest } from '../../stats/paired-test.js';
import { upTo } from '../error-rates/made-up.js';
import type { Size, Trial } from './trials.js';

const share = (outcomes: boolean[]): number => mean(outcomes, Number) ?? NaN;

/** What `murmur power` says of each of so many pilots. They have no effect, which must not matter. */
export async function sizings(trial: Trial, runs: number): Promise<Sizing[]> {
  const all: Sizing[] = [];
  for (const run of range(runs)) {
    const pilot = trial.data(randomFrom(trial.name, 'pilot', run), trial.pilot, 0);
    const query = { effect: trial.effect, power: 0.8, axis: 'talk' };
    all.push(await sizeFromPilot(trial.study, pilot, trial, query));
  }
  return all;
}

/** More seeds, unless more items get there with under a third of the episodes. */
export function recommended({ seeds, items, pilot }: Sizing): Size {
  const byItems = items !== null && (seeds ?? Infinity) * pilot.items > 3 * items * pilot.seeds;
  return byItems ? { seeds: pilot.seeds, items } : { seeds: seeds ?? 0, items: pilot.items };
}

/** The share of new sweeps, each of the size that its pilot gave, whose report states the effect. */
export async function powerAt(trial: Trial, sizes: Size[]): Promise<number> {
  const found: boolean[] = [];
  for (const [run, size] of sizes.entries()) {
    const data = trial.data(randomFrom(trial.name, 'fixed', run), size, trial.effect);
    const { tests, verdicts } = await judgeStudy(trial.study, data, trial);
    const first = tests.mainEffects.find(({ axis }) => axis === 'talk');
    const verdict = first && verdicts.get(first.comparison);
    found.push(Boolean(verdict?.holds));
  }
  return share(found);
}

/** Sweeps that are played to the end of a plan and reported: how many state an effect, and more. */
export async function stopped(
  trial: Trial,
  plan: StopPlan,
  effect: number,
  runs: number,
): Promise<{ stating: number; covering: number; seeds: number }> {
  const { study, primary = { measure: 'y', axis: 'talk' } } = trial;
  const size = { seeds: plan.at.at(-1) ?? 0, items: trial.pilot.items };
  const outcomes: { states: boolean; covers: boolean; seeds: number }[] = [];

  for (const run of range(runs)) {
    const data = trial.data(randomFrom(trial.name, 'stopped', effect, run), size, effect);
    const stop: Stopping = { ...plan, looks: [] };
    const played = (): AnyData => upTo(data, currentLook(stop).seeds);
    while (!hasStopped(stop)) stop.looks.push(await decideLook(study, played(), { primary, stop }));

    const { tests, verdicts } = await judgeStudy(study, played(), { primary, stop });
    const { low = Infinity, high = -Infinity } = tests.mainEffects[0]?.comparison.interval() ?? {};
    outcomes.push({
      states: [...verdicts.values()].some(({ holds }) => holds),
      covers: low <= effect && effect <= high,
      seeds: currentLook(stop).seeds,
    });
  }
  return {
    stating: share(outcomes.map(({ states }) => states)),
    covering: share(outcomes.map(({ covers }) => covers)),
    seeds: mean(outcomes, ({ seeds }) => seeds) ?? NaN,
  };
}

/** The share of series of normal differences with no effect that pass a look. Far quicker than reports. */
export function crossingRate({ at, levels }: StopPlan, runs: number): number {
  const random = randomFrom('crossing');

  function passes(differences: number[], level: number): boolean {
    const { mean: centre, se } = clusteredMean(differences.map((sum) => ({ sum, count: 1 })));
    const byT = 2 * tTail(Math.abs(centre) / se, differences.length - 1);
    // Sign flips are slow, and their p is never this far below t's.
    return byT < 1.5 * level + 0.01 && (pairedTest(differences) ?? 1) <= level;
  }
  return share(
    range(runs).map(() => {
      const series = range(at.at(-1) ?? 0).map(() => random.normal(0, 1));
      return at.some((seeds, look) => passes(series.slice(0, seeds), levels[look] ?? 0));
    }),
  );
}
