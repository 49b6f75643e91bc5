// npm run power-rates -- [--runs 500] [NAME…]: whether `murmur power` and `stop` keep their word.
import { parseArgs } from 'node:util';
import { levelsOf } from '../analysis/stopping.js';
import { percent } from '../analysis/wording.js';
import { highestRate } from './error-rates/design.js';
import { crossingRate, powerAt, recommended, sizings, stopped } from './power-rates/rates.js';
import { trials } from './power-rates/trials.js';

const { values, positionals: names } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: 'string', default: '500' } },
});
const runs = Number(values.runs);
const chosen = trials.filter(({ name }) => names.length === 0 || names.includes(name));

if (!Number.isInteger(runs) || runs < 1 || chosen.length === 0) {
  console.error(
    `Give a whole number of --runs, and any of:\n${trials.map((it) => it.name).join('\n')}`,
  );
  process.exit(2);
}

/** For each run, the series that try the looks' levels without a report. */
const SERIES = 60;
const notes: string[] = [];
const row = (...cells: unknown[]): void => console.log(`| ${cells.join(' | ')} |`);
const header = [
  'Design',
  'Median seeds',
  'Power',
  'Looks',
  'No effect: state one',
  'Planned effect: find it',
  '1.5 times: calls',
  '1.5 times: interval covers',
];
row(...header);
row(...header.map(() => '---'));

for (const trial of chosen) {
  const all = await sizings(trial, runs);
  const power = await powerAt(trial, all.map(recommended));
  const bySeeds = all.toSorted(
    (a, b) => (a.seeds ?? Number.MAX_VALUE) - (b.seeds ?? Number.MAX_VALUE),
  );
  const { seeds, stop } = bySeeds[Math.floor(runs / 2)] ?? {};

  const lookedAt = { items: trial.pilot.items, contrasts: trial.arms - 1 };
  const levels = trial.stops && stop && levelsOf(stop.at, lookedAt);
  if (!levels || !seeds) {
    row(trial.name, seeds, percent(power), '', '', '', '', '');
    continue;
  }

  const plan = { at: stop.at, levels };
  const none = await stopped(trial, plan, 0, runs);
  const planned = await stopped(trial, plan, trial.effect, runs);
  const larger = await stopped(trial, plan, 1.5 * trial.effect, runs);
  const rates = [none.stating, planned.stating, larger.seeds / seeds, larger.covering];
  row(trial.name, seeds, percent(power), stop.at.join(', '), ...rates.map(percent));
  if (none.stating > highestRate(runs)) process.exitCode = 1;

  if (trial === trials[0]) {
    const crossing = percent(crossingRate(plan, SERIES * runs));
    notes.push(
      `\nOf ${SERIES * runs} series with no effect, ${crossing} pass one of the first row's looks.`,
    );
  }
}
console.log(notes.join('\n'));
