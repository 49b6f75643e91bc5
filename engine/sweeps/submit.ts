import type { Sql } from '../../adapters/postgres/database.js';
import { appendToSweep } from '../../adapters/postgres/sweep-stream.js';
import {
  createSweep,
  findSweep,
  listSweeps,
  lockName,
  restartPace,
  type SweepRow,
} from '../../adapters/postgres/sweeps.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { InputError, suggest } from '../../core/input/errors.js';
import { dataWarnings } from '../../core/items/duplicates.js';
import { fitted } from '../../core/study/fitted.js';
import { definitionFrom, designOf } from '../../core/sweep/definition.js';
import type { ResolvedSweep } from '../../core/sweep/design.js';
import { extensionFacts } from '../../core/sweep/extension.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import {
  changedLimits,
  type LimitChanges,
  type Limits,
  type Submission,
} from '../../core/sweep/file.js';
import { primaryFields, type Foreseen } from '../../core/sweep/primary.js';
import type { StopPlan } from '../../core/sweep/stop.js';
import { canonical } from '../../core/values/hash.js';
import { VERSION } from '../../core/version.js';
import { refuseSentAlike } from '../calls/kept-sampling.js';
import { sameStudy, sweepNamed, type Context, type Runner } from '../context.js';
import { refuseChangedPrompts } from '../results/verify.js';
import { hasWorkLeft } from '../stopping/state.js';
import { ensureTables } from '../tables/rebuild.js';
import { changeSweep } from './control.js';
import { editionOf, reuseWarnings } from './edition.js';
import { extension } from './extension.js';
import { foreseenBy, foreseenWarnings } from './foreseen.js';
import { checkNeeds, checkSweep, needsOf, type CheckedSweep } from './plan.js';
import { preflight } from './preflight.js';

/** The facts that let a sweep go on, under these limits. */
function resumption(stored: SweepRow | undefined, limits: Limits, warnings: string[]): SweepFact[] {
  const facts: SweepFact[] = warnings
    .filter((warning) => !stored?.warnings.includes(warning))
    .map((warning) => ({ type: 'sweep.warned', warning }));

  if (canonical(limits) !== canonical(stored?.limits ?? {}))
    facts.push({ type: 'sweep.limited', limits });
  if (stored && (stored.paused || stored.failed > 0)) facts.push({ type: 'sweep.resumed' });
  return facts;
}

async function definition(
  sql: Sql,
  sweep: ResolvedSweep,
  settled: { stop: StopPlan | undefined; foreseen: Foreseen[] },
): Promise<SweepFact[]> {
  const { stop, foreseen } = settled;
  const names = (await listSweeps(sql)).map(({ name }) => name);
  const absent = sweep.reuse.find((name) => !names.includes(name));
  if (absent) {
    const message = `there is no sweep "${absent}"; ${suggest(absent, names)}`;
    throw new InputError({ path: ['reuse'], message });
  }

  const { primary } = sweep;
  const { name: study, version } = sweep.study;
  return [
    {
      type: 'sweep.defined',
      study,
      version,
      murmur: VERSION,
      edition: sweep.edition,
      reuse: sweep.reuse,
      ...(primary && { ...primaryFields(primary), foreseen }),
      stop,
    },
    ...extensionFacts(definitionFrom([]), { ...sweep, seeds: sweep.seeds.slice(0, stop?.at[0]) }),
  ];
}

export async function startSweep(
  context: Context,
  runner: Runner,
  name: string,
): Promise<SweepRow> {
  const sweep = await sweepNamed(context, name);
  if (!(await hasWorkLeft(context, sweep))) return sweep;

  if (!(await runner.isRunning(sweep))) await restartPace(context.db, sweep.id);
  await runner.start(sweep);
  return sweepNamed(context, name);
}

async function isUnfinished(context: Context, sweep: SweepRow): Promise<boolean> {
  return sweep.failed > 0 || hasWorkLeft(context, sweep);
}

/** Defines, extends or resumes the sweep of a file, and starts it. */
export async function submitSweep(
  context: Context,
  runner: Runner,
  submission: Submission,
): Promise<SweepRow> {
  const edition = await editionOf(context, submission.sweep.name);
  return submitChecked(context, runner, await checkSweep(context, submission, edition));
}

export async function submitChecked(
  context: Context,
  runner: Runner,
  { sweep, needs, doubts, stop }: CheckedSweep,
): Promise<SweepRow> {
  const { db } = context;
  const foreseen = await foreseenBy(context, sweep);
  const changes = (sql: Sql, stored: SweepRow | undefined): Promise<SweepFact[]> =>
    stored ? extension(context, sql, stored, sweep) : definition(sql, sweep, { stop, foreseen });

  // Everything that can refuse the file comes before anything is stored.
  const before = await findSweep(db, 'name', sweep.name);
  const grows = (await changes(db, before)).some(({ type }) => type === 'sweep.extended');
  if (before && grows) await refuseSentAlike(context, before, sweep.cells);
  const hasWork = grows || (before && (await isUnfinished(context, before)));
  const kept = before && (await context.definitionOf(before)).items;
  const items = sweep.items.map((item) => kept?.get(item.id) ?? item);
  const warnings = [
    ...dataWarnings(sweep.study, items),
    ...new Set(doubts.map((doubt) => new InputError(doubt).message)),
    ...(before ? [] : await reuseWarnings(context, sweep)),
    ...foreseenWarnings(foreseen),
    ...(hasWork ? await preflight(context, needs, { isNew: !before }) : []),
  ];
  if (before && hasWork) await refuseChangedPrompts(context, before);
  await ensureTables(context, sweep.study);

  await db.transaction(async (sql) => {
    await lockName(sql, sweep.name);
    const stored = await findSweep(sql, 'name', sweep.name);
    const facts = [...(await changes(sql, stored)), ...resumption(stored, sweep.limits, warnings)];

    const { name: study, version } = sweep.study;
    const id = stored?.id ?? (await createSweep(sql, { ...sweep, study, version }));
    await appendToSweep(sql, id, facts);
  });

  return startSweep(context, runner, sweep.name);
}

/** Lifts a pause, retries failed episodes, and starts whatever is unfinished. */
export async function resumeSweep(
  context: Context,
  runner: Runner,
  sweep: SweepRow,
  raised: LimitChanges,
): Promise<SweepRow> {
  if (!(await isUnfinished(context, sweep))) return sweep;

  const stored = await context.definitionOf(sweep);
  const design = designOf(stored);
  const cells = withLaterParams(design.cells);
  const needs = needsOf(fitted(sameStudy(context, sweep), stored.notes), { ...design, cells });
  checkNeeds(context, needs, changedLimits(sweep.limits, raised));
  const warnings = await preflight(context, needs);
  await refuseChangedPrompts(context, sweep);

  await changeSweep(context, sweep, (now) =>
    resumption(now, changedLimits(now.limits, raised), warnings),
  );
  return startSweep(context, runner, sweep.name);
}
