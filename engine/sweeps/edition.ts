import { findSweep } from '../../adapters/postgres/sweeps.js';
import { listed } from '../../analysis/wording.js';
import { InputError } from '../../core/input/errors.js';
import { storedName } from '../../core/score/score.js';
import { earlierValues, EDITION } from '../../core/sweep/defaults.js';
import type { ResolvedSweep } from '../../core/sweep/design.js';
import type { Context } from '../context.js';

/** The edition of the defaults for the sweep of this name: its own if it is stored, or else today's. */
export async function editionOf(context: Context, name: unknown): Promise<number> {
  const { data } = storedName.safeParse(name);
  const stored = data === undefined ? undefined : await findSweep(context.db, 'name', data);
  if (!stored) return EDITION;

  const { edition, murmur } = await context.definitionOf(stored);
  if (edition <= EDITION) return edition;
  throw new InputError(
    `sweep "${stored.name}" was made under the defaults of Murmur ${murmur}, which this release does not know; upgrade`,
  );
}

/** For each sweep under `reuse` whose replies this one's later defaults keep it from finding. */
export async function reuseWarnings(context: Context, sweep: ResolvedSweep): Promise<string[]> {
  const warnings: string[] = [];

  for (const name of sweep.reuse) {
    const source = await findSweep(context.db, 'name', name);
    if (source?.study !== sweep.study.name) continue;

    const { edition, cells } = await context.definitionOf(source);
    const paramsOf = (of: Iterable<{ params: unknown }>): unknown[] =>
      [...of].map(({ params }) => params);
    const values =
      edition < sweep.edition
        ? earlierValues(sweep.study, paramsOf(sweep.cells), paramsOf(cells.values()))
        : [];
    if (values.length === 0) continue;

    warnings.push(
      `Sweep "${name}" was made under earlier defaults, so the requests that today's change are paid for again. ` +
        `A sweep with ${listed(values.map((value) => `"${value}"`))} under params asks as it did.`,
    );
  }
  return warnings;
}
