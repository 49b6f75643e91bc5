import { join } from 'node:path';
import { writeTable, type TableFormat } from '../../adapters/files/write-table.js';
import type { Status } from '../../core/views/status.js';
import type { Murmur } from '../client/connect.js';
import { writeOut } from './output.js';
import { progressText } from './print/status.js';

interface Export {
  sweep: string;
  format: TableFormat;
  /** The analysis's settings. */
  options: Record<string, unknown>;
  /** Adds to `calls` what each call was sent, and its agent's role. */
  prompts?: boolean | undefined;
}

/** What the reader of a sweep's results is warned of. */
export function gapsOf(status: Status): string[] {
  const { name, state, episodes, warnings } = status;
  if (state === 'complete' && episodes.abandoned === 0) return warnings;

  const gap = `${name} has unfinished episodes, whose rows are partial or absent`;
  return [`${gap} (${state}: ${progressText(status)}).`, ...warnings];
}

/** The metric tables, that of the scores, and those of the analysis. */
export async function tableNames(
  murmur: Murmur,
  sweep: string,
  options?: Export['options'],
): Promise<string[]> {
  const { tables } = await murmur.cells(sweep);
  const isScored = (await murmur.statuses()).some(
    ({ parent }) => parent?.kind === 'score' && parent.sweep === sweep,
  );
  const scores = isScored ? ['scores'] : [];
  const analysed = (await murmur.report(sweep, options)).tables.map(({ name }) => name);

  return [...new Set([...tables, ...scores, ...analysed])];
}

/** Writes to the file `out`, or else to stdout. */
export async function exportTable(
  murmur: Murmur,
  { sweep, table, format, options, prompts, out }: Export & { table: string; out?: string },
): Promise<void> {
  const rows = await murmur.table(sweep, table, options, { prompts });
  await writeOut(out, (stream) => writeTable(rows, format, stream));
}

/** Writes a file for each table into the folder `out`, and returns their paths. */
export async function exportAll(
  murmur: Murmur,
  request: Export & { out: string },
): Promise<string[]> {
  const files: string[] = [];

  for (const table of await tableNames(murmur, request.sweep, request.options)) {
    const out = join(request.out, `${table}.${request.format}`);
    await exportTable(murmur, {
      ...request,
      table,
      out,
      prompts: request.prompts && table === 'calls',
    });
    files.push(out);
  }
  return files;
}
