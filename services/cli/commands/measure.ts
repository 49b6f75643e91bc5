import { readData } from '../../../adapters/files/read-data.js';
import { InputError } from '../../../core/input/errors.js';
import { numberedRecordsOf } from '../../../core/items/records.js';
import { measuresText } from '../print/measures.js';
import type { Program } from '../program.js';

export function measureCommand(program: Program): void {
  program
    .command('measure')
    .description("add measures of your own to a sweep's finished episodes")
    .argument('<sweep>')
    .argument('<file>', 'a table with a column "episode", and one for each measure')
    .withSweeps(async (murmur, sweep: string, file: string) => {
      const [table, ...others] = await readData(file);
      if (!table || others.length > 0) throw new InputError({ file, message: 'must be one table' });

      return murmur.addMeasures(sweep, { file, rows: numberedRecordsOf(table) });
    }, measuresText);
}
