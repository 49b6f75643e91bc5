import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Option } from 'commander';
import { TABLE_FORMATS, type TableFormat } from '../../../adapters/files/write-table.js';
import { InputError } from '../../../core/input/errors.js';
import type { EarlierSize } from '../../../core/sweep/earlier-size.js';
import type { Murmur } from '../../client/connect.js';
import { exportAll, exportTable, gapsOf, tableNames } from '../export-tables.js';
import { jsonFlag, nested, wholeNumber, type JsonFlag, type Pairs } from '../flags.js';
import { print, tell } from '../output.js';
import type { Program } from '../program.js';
import { saveReport } from '../save-report.js';
import { expectData, hasData } from '../session.js';

interface ResultFlags extends JsonFlag {
  out?: string;
  set?: Pairs;
}

interface ExportFlags extends ResultFlags {
  format?: TableFormat;
  all?: boolean;
  prompts?: boolean;
}

type EventFlags = { follow?: boolean; type?: string; after?: number };

const SETTING = "a setting of the study's analysis";

async function warnOfGaps(murmur: Murmur, sweep: string): Promise<void> {
  for (const gap of gapsOf(await murmur.status(sweep))) tell(`Warning: ${gap}`);
}

async function exportTables(
  murmur: Murmur,
  sweep: string,
  table: string | undefined,
  { out, prompts, ...flags }: ExportFlags,
): Promise<void> {
  const byName = TABLE_FORMATS.find((format) => extname(out ?? '').toLowerCase() === `.${format}`);
  const format = flags.format ?? (flags.json ? 'jsonl' : (byName ?? 'csv'));
  if (format === 'parquet' && table && out === undefined && process.stdout.isTTY) {
    throw new InputError('Parquet is not for a terminal; add --out FILE');
  }

  await warnOfGaps(murmur, sweep);
  const request = { sweep, format, prompts, options: nested(flags.set) };
  if (table !== undefined) return exportTable(murmur, { ...request, table, out });

  const files = await exportAll(murmur, { ...request, out: out ?? join('exports', sweep) });
  print({}, files, () => files.join('\n'));
}

export function exportCommands(program: Program): void {
  program
    .command('export')
    .description('a metric or analysis table, with a column per parameter')
    .argument('<sweep>')
    .argument('[table]')
    .option('--all', 'every table, as a file each')
    .option('--prompts', "add to the table calls each exact prompt, and the agent's role")
    .addOption(
      new Option('--format <format>', "by default that of --out's extension, or csv").choices(
        TABLE_FORMATS,
      ),
    )
    .option('--out <file>', 'by default stdout; with --all a folder, by default exports/SWEEP')
    .pairs('--set', SETTING)
    .json(new Option('--json', 'the same as --format jsonl'))
    .withMurmur(async (murmur, sweep: string, table: string | undefined, flags: ExportFlags) => {
      if (Boolean(flags.all) === (table !== undefined)) {
        const names =
          !flags.all && hasData(murmur) && (await tableNames(murmur, sweep, nested(flags.set)));
        const choice = names ? `. The tables of ${sweep} are ${names.join(', ')}` : '';
        throw new InputError(`name one table, or give --all for every table${choice}`);
      }
      return exportTables(expectData(murmur), sweep, table, flags);
    });

  program
    .command('report')
    .description('write report.html, with its figures and tables beside it')
    .argument('<sweep...>', 'several of one study are compared, with sweep as an axis')
    .option('--out <folder>', 'by default reports/SWEEP')
    .option(
      '--extensions <count>',
      'as it was after so many extensions; 0 is its first run',
      wholeNumber,
    )
    .option('--seeds <count>', 'only so many of its first seeds', wholeNumber)
    .pairs('--set', SETTING)
    .withSweeps(async (murmur, sweeps: string[], flags: ResultFlags & EarlierSize) => {
      for (const sweep of sweeps) await warnOfGaps(murmur, sweep);
      const { path } = await saveReport(murmur, sweeps, { ...flags, options: nested(flags.set) });
      print(flags, { report: path }, () => path);
    });

  program
    .command('events')
    .description("a sweep's events, as JSON Lines")
    .argument('<sweep>')
    .option('--follow', 'wait for more, until the sweep has ended')
    .option('--type <types>', 'only these, separated by commas, such as agent.acted')
    .option('--after <position>', 'go on after the event with this position', wholeNumber)
    .json(jsonFlag().hideHelp())
    .withSweeps(async (murmur, sweep: string, { type, after, follow }: EventFlags) => {
      const events = murmur.events(sweep, { after, follow, types: type?.split(',') });

      async function* lines(): AsyncGenerator<string> {
        for await (const event of events) yield `${JSON.stringify(event)}\n`;
      }
      await pipeline(lines, process.stdout, { end: false });
    });
}
