// A sweep with `stop` is defined with the seeds of its first look alone. When they have all ended,
// the look is stored, along with the next look's seeds if the sweep goes on. So only whole blocks of
// seeds ever count, nothing is played past a look, and the log holds every decision.
import { range } from 'd3-array';
import { parkedOf } from '../../adapters/postgres/applied.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { decideLook } from '../../analysis/stopping.js';
import { SWEEP_SUBJECT } from '../../core/events/event.js';
import { designOf } from '../../core/sweep/definition.js';
import { episodeCount } from '../../core/sweep/design.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import { currentLook } from '../../core/sweep/looks.js';
import { primaryTest } from '../../core/sweep/primary.js';
import type { Look, Stopping } from '../../core/sweep/stop.js';
import { counted } from '../../core/values/text.js';
import type { Verification } from '../../core/views/checks.js';
import { sameStudy, type Context } from '../context.js';
import { fittedStudy } from '../results/fitted-study.js';
import { dataOf, finishedEpisodes } from '../results/sweep-data.js';
import { changeSweep } from '../sweeps/control.js';
import { catchUp } from '../tables/catch-up.js';
import { ensureTables } from '../tables/rebuild.js';
import { isLookDue, stoppingOf } from './state.js';

/** The look that follows those of `stop`, from the tables. */
async function nextLook(context: Context, sweep: SweepRow, stop: Stopping): Promise<Look> {
  const definition = await context.definitionOf(sweep);
  const primary = primaryTest(sweep.primary_test, definition.edition);
  if (!primary) throw new Error(`sweep "${sweep.name}" has looks but no primary test`);

  const seeds = new Set(definition.seeds.slice(0, currentLook(stop).seeds));
  const finished = (await finishedEpisodes(context, sweep)).filter(({ seed }) => seeds.has(seed));
  const data = await dataOf(context, sweep, finished);
  return decideLook(await fittedStudy(context, sweep), data, { primary, stop });
}

/**
 * Takes the look that is due, if one is, and gives the sweep as it then is. Safe to repeat, also at
 * the same time: a look is stored only if the sweep has had no event of its own meanwhile.
 */
export async function takeDueLook(
  context: Context,
  creation: string,
): Promise<SweepRow | undefined> {
  const current = (): Promise<SweepRow | undefined> => findSweep(context.db, 'creation', creation);
  const sweep = await current();
  if (!sweep || sweep.paused || !(await isLookDue(context, sweep))) return sweep;

  await ensureTables(context, sameStudy(context, sweep));
  await catchUp(context, creation);
  const definition = await context.definitionOf(sweep);
  const { stop } = definition;
  const completed = (await finishedEpisodes(context, sweep)).length;
  // Episodes that are parked, or that a rebuild has not reached, would be missing from the look.
  if (!stop || (await parkedOf(context.db, sweep.id)).length > 0) return sweep;
  if (completed < sweep.completed) throw new Error('the tables lack episodes that a look needs');

  const look = await nextLook(context, sweep, stop);
  const facts: SweepFact[] = [{ type: 'sweep.looked', ...look }];
  if (look.decision === 'continue') {
    const [first = 1] = definition.seeds;
    const seeds = range(first, first + (stop.at[stop.looks.length + 1] ?? 0));
    const episodes = episodeCount({ ...designOf(definition), seeds });
    facts.push({ type: 'sweep.extended', seeds: seeds.slice(look.seeds), episodes });
  }

  if (!(await changeSweep(context, sweep, ({ seq }) => (seq === sweep.seq ? facts : []))))
    return takeDueLook(context, creation);
  context.log.info({ sweep: sweep.name, ...look }, 'the primary test was looked at');
  return current();
}

/** Takes each stored look again, and names those that the tables now decide otherwise. */
export async function verifyLooks(
  context: Context,
  sweep: SweepRow,
): Promise<Verification['problems']> {
  const stop = await stoppingOf(context, sweep);
  const problems: Verification['problems'] = [];
  if (!stop) return problems;

  for (const [at, stored] of stop.looks.entries()) {
    const { decision } = await nextLook(context, sweep, {
      ...stop,
      looks: stop.looks.slice(0, at),
    });
    if (decision === stored.decision) continue;

    const problem = `the look at ${counted(stored.seeds, 'seed')} was "${stored.decision}", and its episodes now give "${decision}"`;
    problems.push({ episode: SWEEP_SUBJECT, problem });
  }
  return problems;
}
