import type { Command } from 'commander';
import { readData } from '../../../adapters/files/read-data.js';
import { writeTable } from '../../../adapters/files/write-table.js';
import { InputError } from '../../../core/input/errors.js';
import { numberedRecordsOf } from '../../../core/items/records.js';
import { counted } from '../../../core/values/text.js';
import type { FilledSheet } from '../../../core/views/labels.js';
import { reportedAs } from '../../../core/views/status.js';
import { jsonFlag, wholeNumber, type JsonFlag } from '../flags.js';
import { MURMUR, print, tell, writeOut } from '../output.js';
import { withSweeps } from '../session.js';

/** An answer is short; the replies beside it need not travel back. */
const LONGEST_ANSWER = 200;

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

export function labelCommands(program: Command): void {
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
    .action((sweep: string, { size, seed, out }: { size: number; seed: number; out?: string }) =>
      withSweeps(async (murmur) => {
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
      }),
    );

  labels
    .command('import')
    .description(
      "add a filled sheet's labels to the log; a later label by the same person replaces theirs",
    )
    .argument('<sweep>', 'or SWEEP.SCORE')
    .argument('<file>', 'CSV or xlsx')
    .requiredOption('--by <name>', 'who labelled it')
    .addOption(jsonFlag())
    .action((sweep: string, file: string, flags: JsonFlag & { by: string }) =>
      withSweeps(async (murmur) => {
        const added = await murmur.addLabels(sweep, {
          by: flags.by,
          file,
          rows: await readSheet(file),
        });
        const reported = reportedAs(await murmur.status(sweep));

        print(
          flags,
          added,
          ({ labels, blank }) =>
            `Added ${counted(labels, 'label')}, and skipped ${counted(blank, 'blank row')}. Next: ${MURMUR} report ${reported}`,
        );
      }),
    );
}
