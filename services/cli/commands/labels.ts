import { readData } from '../../../adapters/files/read-data.js';
import { writeTable } from '../../../adapters/files/write-table.js';
import { InputError } from '../../../core/input/errors.js';
import { numberedRecordsOf } from '../../../core/items/records.js';
import { counted } from '../../../core/values/text.js';
import type { FilledSheet } from '../../../core/views/labels.js';
import { reportedAs } from '../../../core/views/status.js';
import { wholeNumber, type JsonFlag } from '../flags.js';
import { MURMUR, print, tell, writeOut } from '../output.js';
import type { Program } from '../program.js';

/** An answer is short; the replies beside it need not travel back. */
const LONGEST_ANSWER = 200;

type SheetFlags = { size: number; seed: number; out?: string };

async function readSheet(path: string): Promise<FilledSheet['rows']> {
  const [file, ...others] = await readData(path);
  if (!file || others.length > 0)
    throw new InputError({ file: path, message: 'must be one sheet' });

  return numberedRecordsOf(file, ['id']).map(({ line, values }) => {
    const cells = Object.entries(values).map(([name, value]) => [
      name.trim().toLowerCase(),
      String(value ?? '')
        .slice(0, LONGEST_ANSWER)
        .toWellFormed(),
    ]);
    return { line, values: Object.fromEntries(cells) };
  });
}

export function labelCommands(program: Program): void {
  const labels = program
    .command('labels')
    .description("check a judge model against people's labels");

  labels
    .command('export')
    .description('write a blind, shuffled sample of replies as a CSV sheet')
    .argument('<sweep>', 'or SWEEP.SCORE')
    .option('--size <rows>', 'how many replies', wholeNumber, 200)
    .option('--seed <seed>', 'another seed draws another sample', wholeNumber, 1)
    .option('--out <file>', 'by default stdout')
    .json(null)
    .withSweeps(async (murmur, sweep: string, { size, seed, out }: SheetFlags) => {
      const { columns, rows, instructions } = await murmur.labelSheet(sweep, { size, seed });

      await writeOut(out, async (sheet) => {
        // Without the mark, Excel reads UTF-8 as Windows-1252.
        if (out) sheet.write('\uFEFF');
        await writeTable({ columns, pages: [rows] }, 'csv', sheet);
      });
      tell(`The sheet has ${counted(rows.length, 'reply', 'replies')}. Fill in:`);
      for (const [column, instruction] of Object.entries(instructions))
        tell(`  ${column}: ${instruction}`);
      tell(`Then: ${MURMUR} labels import ${sweep} ${out ?? 'FILE'} --by NAME`);
    });

  labels
    .command('import')
    .description(
      "add a filled sheet's labels to the log; a later label by the same person replaces theirs",
    )
    .argument('<sweep>', 'or SWEEP.SCORE')
    .argument('<file>', 'CSV or xlsx')
    .requiredOption('--by <name>', 'who labelled it')
    .withSweeps(async (murmur, sweep: string, file: string, flags: JsonFlag & { by: string }) => {
      const sheet = { by: flags.by, file, rows: await readSheet(file) };
      const added = await murmur.addLabels(sweep, sheet);

      const counts = `Added ${counted(added.labels, 'label')}, and skipped ${counted(added.blank, 'blank row')}`;
      const next = `Next: ${MURMUR} report ${reportedAs(await murmur.status(sweep))}`;
      print(flags, added, () => `${counts}. ${next}`);
    });
}
