import { Option } from 'commander';
import { readData } from '../../../adapters/files/read-data.js';
import { InputError } from '../../../core/input/errors.js';
import type { Cures } from '../../../core/items/column-type.js';
import { numberedRecordsOf } from '../../../core/items/records.js';
import { typedRows, type Typing } from '../../../core/items/typed-rows.js';
import type { MeasureSheet } from '../../../core/views/measures.js';
import { measuresText } from '../print/measures.js';
import type { Program } from '../program.js';

type Flags = Pick<Typing, 'decimal'>;

const CURES: Cures = {
  forText: (column) => `remove ${column} if it is no measure`,
  decimalMark: '--decimal . or --decimal ,',
};

async function sheetIn(file: string, { decimal }: Flags): Promise<MeasureSheet> {
  const [table, ...others] = await readData(file);
  if (!table || others.length > 0) throw new InputError({ file, message: 'must be one table' });

  // An id can look like a number. The engine tells of a sheet that has none.
  const hasIds = numberedRecordsOf(table).some(({ values }) => values.episode);
  const typing = { decimal, text: hasIds ? ['episode'] : [] };

  const rows = typedRows([table], typing, (names) => names, CURES).map(
    ({ line, values, columns }) => {
      // A column without any value withdraws its measure, so the gaps are sent too.
      const gaps = Object.fromEntries(Object.keys(values).map((name) => [name, null]));
      return { line, values: { ...gaps, ...columns } };
    },
  );
  return { file, rows };
}

export function measureCommand(program: Program): void {
  program
    .command('measure')
    .description("add measures of your own to a sweep's finished episodes")
    .argument('<sweep>')
    .argument('<file>', 'a table with a column "episode", and one for each measure')
    .addOption(new Option('--decimal <mark>', "the file's decimal mark").choices(['.', ',']))
    .withSweeps(
      async (murmur, sweep: string, file: string, flags: Flags) =>
        murmur.addMeasures(sweep, await sheetIn(file, flags)),
      measuresText,
    );
}
