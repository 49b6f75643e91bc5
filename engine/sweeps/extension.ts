import type { Sql } from '../../adapters/postgres/database.js';
import { readDefinition } from '../../adapters/postgres/sweep-stream.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { InputError } from '../../core/input/errors.js';
import type { ResolvedSweep } from '../../core/sweep/design.js';
import { extensionFacts } from '../../core/sweep/extension.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import { primaryText } from '../../core/sweep/primary-text.js';
import { canonical } from '../../core/values/hash.js';
import { sameStudy, type Context } from '../context.js';

/** The facts that take a stored sweep to its file. Throws an InputError unless it only grows. */
export async function extension(
  context: Context,
  sql: Sql,
  stored: SweepRow,
  sweep: ResolvedSweep,
): Promise<SweepFact[]> {
  const refuse = (key: string, was: unknown): InputError =>
    new InputError({
      path: [key],
      message: `sweep "${stored.name}" has ${key} ${canonical(was)}; restore that, or use a new name`,
    });

  const definition = await readDefinition(sql, stored.id);
  if (stored.kind === 'fork') {
    const message = `sweep "${stored.name}" is a fork, which no file can extend; use a new name`;
    throw new InputError({ path: ['name'], message });
  }
  if (stored.study !== sweep.study.name) throw refuse('study', stored.study);
  if (canonical(stored.reuse) !== canonical(sweep.reuse)) throw refuse('reuse', stored.reuse);
  const { primary_test: primary } = stored;
  if (canonical(primary) !== canonical(sweep.primary ?? null)) {
    const was = primary ? primaryText(primary) : 'none';
    const message = `is fixed before the first call, and sweep "${stored.name}" began with ${was}; restore that, or use a new name`;
    throw new InputError({ path: ['primary'], message });
  }
  sameStudy(context, stored);

  return extensionFacts(definition, sweep);
}

/** For a plan, which still counts the work of a file that its stored sweep would refuse. */
export async function refusalWarnings(context: Context, sweep: ResolvedSweep): Promise<string[]> {
  const stored = await findSweep(context.db, 'name', sweep.name);
  try {
    if (stored) await extension(context, context.db, stored, sweep);
    return [];
  } catch (error) {
    if (error instanceof InputError) return [`It would be refused: ${error.message}.`];
    throw error;
  }
}
