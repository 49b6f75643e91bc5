import { extname } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { InputError } from '../../../core/input/errors.js';
import type { Power, PowerQuery } from '../../../core/views/power.js';
import type { JsonFlag } from '../flags.js';
import { print, writeOut } from '../output.js';
import type { Program } from '../program.js';

type Flags = Partial<PowerQuery> & JsonFlag & { out?: string };

function number(text: string): number {
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text))
    throw new InvalidArgumentError('Give a number, such as 50 or 0.8.');
  return Number(text);
}

async function saveCurve(power: Power, file: string): Promise<void> {
  if (power.curve.length === 0)
    throw new InputError('there is no curve to draw, since no size gives this power');

  const [{ powerFigure }, { renderFigure }] = await Promise.all([
    import('../../../analysis/power/figure.js'),
    import('../../../report/render-figure.js'),
  ]);
  const figure = powerFigure(power);
  const svg = await renderFigure(figure, figure.caption);
  await writeOut(file, async (out) => void out.write(svg));
}

export function powerCommand(program: Program): void {
  program
    .command('power')
    .description('how many seeds an effect needs, and what they cost, from a pilot')
    .argument('<sweep>', 'the pilot')
    .option('--effect <size>', "the smallest worth finding, in the measure's units", number)
    .option('--measure <name>', 'by default the primary measure, or the headline')
    .option('--axis <name>', 'by default the primary axis, or the only one')
    .option('--power <share>', 'the chance of finding it; by default 0.8', number)
    .option('--out <file.svg>', 'draw the power curve')
    .withSweeps(async (murmur, sweep: string, { out, json, ...query }: Flags) => {
      if (out !== undefined && extname(out).toLowerCase() !== '.svg')
        throw new InputError('--out: the curve is an SVG; give a name that ends in .svg');

      const power = await murmur.power(sweep, query);
      const { powerText } = await import('../print/power.js');
      print({ json }, power, powerText);
      if (out !== undefined) await saveCurve(power, out);
    });
}
