import { z } from 'zod';
import { fileOf } from '../../adapters/files/read-data/document.js';
import { checkBytes } from '../../adapters/files/read-data/limits.js';
import { readYaml } from '../../adapters/files/read-yaml.js';
import type { DataFile } from '../../core/items/data-file.js';
import { programSchema, sourceSchema } from '../../core/python/hosts.js';
import type { Submission } from '../../core/sweep/file.js';
import { digest } from '../../core/values/hash.js';
import type { Murmur } from '../client/connect.js';
import { withProgram } from '../client/python-program.js';
import { sweepFileOf, type SweepFile } from '../client/sweep-file.js';

const mapping = z.record(z.string(), z.unknown());

export const givenSweepSchema = z.object({
  /** A sweep file. With `written`, no such file is read, and other paths are relative to it. */
  path: z.string(),
  written: mapping.optional(),
  /** A function of the interpreter's, in place of a file's. */
  python: sourceSchema.optional(),
  /** In place of the sweep's own: a path, or rows. */
  items: z.union([z.string(), z.array(z.unknown())]).optional(),
  name: z.string().optional(),
  seeds: z.union([z.number(), z.array(z.number())]).optional(),
  set: mapping,
});

function dataOf(rows: unknown[]): DataFile[] {
  checkBytes(Buffer.byteLength(JSON.stringify(rows)), 'items');
  const entries = rows.map((value, at) => ({ line: at + 1, value }));
  return [fileOf(entries, 'items')];
}

/** The same for the same experiment, whatever its seeds and limits. A protocol's order counts. */
function nameFor({ sweep, data, first_edition: first }: Submission): string {
  // A stored sweep has to be found again under its name.
  const { name, seeds, limits, reuse, items, protocol, ...design } = { ...sweep, ...first?.sweep };
  const rows = data?.map((file) => file.rows);
  const own = programSchema
    .safeParse(design.python)
    .data?.function.replace(/\W/g, '_')
    .slice(0, 60);
  const kind = own ?? (typeof design.study === 'string' ? design.study : 'protocol');
  return `${kind}-${digest([design, JSON.stringify(protocol), rows], 8)}`;
}

/** A sweep as Python gives it: a file or a dict, with the arguments that override it. */
export async function readGivenSweep(
  murmur: Murmur,
  { path, written, python, items, ...overrides }: z.infer<typeof givenSweepSchema>,
): Promise<SweepFile> {
  const { value, ...origin } = written
    ? { value: written, blame: (error: unknown) => error }
    : await readYaml(path);
  const hasRows = Array.isArray(items);

  const read = await sweepFileOf(
    {
      value: items === undefined ? value : { ...value, items: hasRows ? undefined : items },
      ...origin,
    },
    path,
    { ...overrides, from: 'arguments' },
  );
  const file = await withProgram(murmur, { ...read, ...(python && { python }) });
  const submission = { ...file.submission, ...(hasRows && { data: dataOf(items) }) };

  if (written && !written.name && overrides.name === undefined) {
    submission.sweep.name = nameFor(submission);
  }
  return { ...file, submission };
}
