// npm run bench -- [MEASURE…] [--runs N] [--only TEXT]. Needs Linux; docs/performance.md has the method.
import { existsSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { median } from 'd3-array';
import { amount, columns, duration } from '../../services/cli/print/text.js';
import { runCommand } from '../stack/run-command.js';
import { StackError } from '../stack/stack-error.js';
import type { Figures } from './arena.js';
import { RELEASE } from './contenders.js';
import { goalTable, USUAL, type Measured } from './goals.js';
import { MEASURES } from './measures.js';

await runCommand(async () => {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { runs: { type: 'string', default: '1' }, only: { type: 'string', default: '' } },
  });
  const unknown = positionals.find((name) => !(name in MEASURES));
  if (unknown)
    throw new StackError(
      `"${unknown}" is no measure; choose from ${Object.keys(MEASURES).join(', ')}`,
    );

  if (RELEASE && !existsSync(RELEASE))
    throw new StackError(`there is no ${RELEASE}; run "npm ci" in the release's checkout`);

  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, Node ${process.version}`,
  );

  const results = new Map<string, Figures[]>();
  const measured: Measured = (measure, row, figure) =>
    median(results.get(`${measure}, ${row}`) ?? [], (run) => run[figure]) ?? NaN;

  for (const [name, measure] of Object.entries(MEASURES)) {
    if (!(positionals.length > 0 ? positionals : USUAL).includes(name)) continue;
    const [turns, startedAt] = [Number(values.runs), Date.now()];
    const rows = Object.entries(measure)
      .filter(([row]) => row.includes(values.only))
      .map(([row, once]) => ({ row, once, runs: new Array<Figures>() }));

    // Contenders take turns, so that a change in the machine's speed meets them all.
    for (let turn = 1; turn <= turns; turn++) {
      for (const { row, once, runs } of rows) {
        const figures = await once();
        runs.push(figures);
        results.set(`${name}, ${row}`, runs);
        const shown = Object.entries(figures).map(
          ([figure, value]) => `${amount(value)} ${figure}`,
        );
        console.error(`${name}, run ${turn}, ${row}: ${shown.join(', ')}`);
      }
    }

    const figures = [...new Set(rows.flatMap(({ runs }) => runs.flatMap(Object.keys)))];
    const medians = rows.map(({ row, runs }) => [
      row,
      ...figures.map((figure) => median(runs, (run) => run[figure])),
    ]);
    const title = `${name} (median of ${turns}, in ${duration((Date.now() - startedAt) / 1000)})`;
    console.log(`\n${columns([title, ...figures], medians)}`);
  }
  console.log(`\n${goalTable(measured)}`);
  return 0;
});
