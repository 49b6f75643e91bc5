import { z } from 'zod';
import { problemSchema } from '../input/errors.js';
import { digest } from '../values/hash.js';

const place = {
  /** As the user would write it; errors name it. */
  path: z.string(),
  /** The subfolder or file name that names a domain, when a folder was given. */
  group: z.string().nullable(),
  /** Where the format has dropped a part of what was written. A new sweep is refused for these. */
  slips: z.array(problemSchema).optional(),
};

/** A data file as decoded by the CLI, before any study has given it a meaning. */
export const dataFileSchema = z.discriminatedUnion('kind', [
  z.object({
    ...place,
    /** CSV, TSV and spreadsheets: which row is the header, if any, is still open. */
    kind: z.literal('grid'),
    rows: z.array(z.object({ line: z.number(), cells: z.array(z.unknown()) })),
    /** A workbook's numbers have a decimal point. Where semicolons part cells, a point may group digits. */
    point: z.enum(['decimal', 'doubtful']).optional(),
  }),
  z.object({
    ...place,
    /** JSON, JSON Lines, YAML and Parquet. */
    kind: z.literal('records'),
    rows: z.array(z.object({ line: z.number(), values: z.record(z.string(), z.unknown()) })),
    /** `rows` keep 3.10 and TRUE as text. If there are such, these are the rows with them as values. */
    typed: z.array(z.record(z.string(), z.unknown())).optional(),
    /** The file is one mapping, and no list. */
    lone: z.boolean().optional(),
  }),
]);
export type DataFile = z.infer<typeof dataFileSchema>;

/** What the methods say of a data file. */
export const fileNoteSchema = z.object({
  name: z.string().describe('Without its folders, but for one that names a domain.'),
  digest: z.string().describe('The start of a SHA-256 of its decoded rows.'),
});
export type FileNote = z.infer<typeof fileNoteSchema>;

export function noteOf({ path, group, rows }: DataFile): FileNote {
  const name = path.split(/[\\/]/).at(-1) ?? path;
  return {
    name: group && !name.startsWith(group) ? `${group}/${name}` : name,
    digest: digest(rows, 12),
  };
}
