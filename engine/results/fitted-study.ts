import { distinctRows } from '../../adapters/postgres/metric-rows.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { fitted } from '../../core/study/fitted.js';
import type { Study } from '../../core/study/study.js';
import type { CodeNote } from '../../core/sweep/code-note.js';
import type { Row } from '../../core/values/table.js';
import { studyOf, type Context } from '../context.js';
import { ensureTables } from '../tables/rebuild.js';

/** The study of these sweeps, with the measures and tables that their episodes have named so far. */
export async function fittedStudy(
  context: Context,
  ...sweeps: [SweepRow, ...SweepRow[]]
): Promise<Study> {
  const study = studyOf(context, sweeps[0]);
  if (!study.code) return study;

  await ensureTables(context, study);
  const [notes, names]: [CodeNote[], Row[]] = [[], []];
  for (const sweep of sweeps) {
    notes.push(...(await context.definitionOf(sweep)).notes);
    names.push(
      ...(await distinctRows(context.db, { study, sweep: sweep.name, table: study.code.names })),
    );
  }
  return fitted(study, notes, names);
}
