// npm run error-rates -- [--reports 400] [NAME…]: how often a report states an effect, by design.
import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { percent } from '../analysis/wording.js';
import { highestRate, ratesOf, type Design, type Rates } from './error-rates/design.js';

const { values, positionals: names } = parseArgs({
  allowPositionals: true,
  options: { reports: { type: 'string', default: '400' } },
});
const reports = Number(values.reports);

const folder = new URL('error-rates/designs/', import.meta.url);
const all: Design[] = [];
for (const file of readdirSync(folder).filter((name) => name.endsWith('.js'))) {
  all.push(...(await import(new URL(file, folder).href)).designs);
}
const designs = all.filter(
  ({ name }) => names.length === 0 || names.some((it) => name.includes(it)),
);

if (!Number.isInteger(reports) || reports < 1 || designs.length === 0) {
  console.error(
    `Give a whole number of --reports, and any of:\n${all.map((it) => it.name).join('\n')}`,
  );
  process.exit(2);
}

const LEAST_COVERAGE = 0.93;
const MOST_POWER_LOST = 0.1;
const RETRIED = 5;

console.log(
  `| Design | Of ${reports} reports with no effect, state one | Intervals cover | Real effect | Find it |`,
);
console.log('| --- | --- | --- | --- | --- |');
const powers = new Map<string, number>();
for (const design of designs) {
  const isMiss = ({ stating, covering }: Rates, runs: number): boolean =>
    stating > highestRate(runs) || (covering ?? 1) < LEAST_COVERAGE;
  const none = await ratesOf(design, false, reports);
  // Among so many designs, some miss by chance. Those are judged on more reports, with new seeds.
  const again = isMiss(none, reports)
    ? await ratesOf(design, false, RETRIED * reports, reports + 1)
    : undefined;
  const { stating: power } = await ratesOf(design, true, reports);
  powers.set(design.name, power);

  const rate = (key: keyof Rates): string =>
    none[key] === null
      ? 'none given'
      : percent(none[key]) + (again ? ` (${percent(again[key])})` : '');
  const isWeak = power < (powers.get(design.clean ?? '') ?? 0) - MOST_POWER_LOST;
  const misses = isWeak || (again && isMiss(again, RETRIED * reports));
  const cells = [design.name, rate('stating'), rate('covering'), design.effect, percent(power)];
  console.log(`| ${cells.join(' | ')} |${misses ? ' misses a goal' : ''}`);
  if (misses) process.exitCode = 1;
}
