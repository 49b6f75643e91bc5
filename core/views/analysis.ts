import { z } from 'zod';
import { columnsSchema, rowSchema, valueSchema } from '../values/table.js';

const shown = {
  /** Lower-case letters, digits and _; names a file, and differs from every metric table. */
  name: z.string().regex(/^[a-z][a-z0-9_]*$/),
  title: z.string(),
  /** How to read it, and the method. */
  caption: z.string(),
  /** Thin data, invalid replies: shown beside the result. */
  warnings: z.array(z.string()),
};

/** One value of an axis against another. It is averaged over the axes that are not `held`. */
export const contrastSchema = z.object({
  measure: z.string(),
  axis: z.string(),
  value: valueSchema,
  control: valueSchema,
  held: rowSchema,
});
export type Contrast = z.infer<typeof contrastSchema>;

export const analysisSchema = z.object({
  /** Plain sentences, computed from the data. The first is the answer, and the first figure shows it. */
  findings: z.array(z.string()),
  /** Those that concern the whole analysis. */
  warnings: z.array(z.string()),
  /** A statistic that the data cannot give is null, never NaN. */
  tables: z.array(
    z.object({
      ...shown,
      columns: columnsSchema,
      rows: z.array(rowSchema),
      /** By column, where its name would not do as a header. `NAME_interval` heads NAME_low and NAME_high in LaTeX. */
      headers: z.record(z.string(), z.string()).optional(),
      /** The columns that LaTeX keeps, beside the rows' labels, when all do not fit a page. */
      main: z.array(z.string()).optional(),
      /** The places of the rows that LaTeX keeps when all do not fit a page. */
      mainRows: z.array(z.int()).optional(),
      /** By row, the contrast that it tests, which leads to its pairs. */
      contrasts: z.array(contrastSchema.nullable()).optional(),
    }),
  ),
  /** `spec` is Vega-Lite with inline data; the renderer adds the theme. */
  figures: z.array(z.object({ ...shown, spec: z.record(z.string(), z.unknown()) })),
});
export type Analysis = z.infer<typeof analysisSchema>;
export type AnalysisTable = Analysis['tables'][number];
export type Figure = Analysis['figures'][number];
