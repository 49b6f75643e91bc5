// npm run error-rates -- [--reports 400] [NAME…]: how often a report states an effect, by design.
import { readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { percent } from '../analysis/wording.js';
import { highestRate, rateOf, type Design } from './error-rates/design.js';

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

console.log(`| Design | Of ${reports} reports with no effect, state one | Real effect | Find it |`);
console.log('| --- | --- | --- | --- |');
for (const design of designs) {
  const wrong = await rateOf(design, false, reports);
  const power = await rateOf(design, true, reports);
  console.log(`| ${design.name} | ${percent(wrong)} | ${design.effect} | ${percent(power)} |`);
  if (wrong > highestRate(reports)) process.exitCode = 1;
}
