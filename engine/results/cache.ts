import { findAnalysis, saveAnalysis, tableVersions } from '../../adapters/postgres/analyses.js';
import { usageOf } from '../../adapters/postgres/replies.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { messageOf } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import { digest } from '../../core/values/hash.js';
import type { Report } from '../../core/views/report.js';
import { studyOf, type Context } from '../context.js';
import { scoresOf } from '../scores/stored.js';
import { ensureTables } from '../tables/rebuild.js';
import type { Analyser, Sweeps } from './analyse.js';
import { refuseUnjoinable } from './join-sweeps.js';

/** How far Kafka is, and how fast the sweep went, are in no report. */
const shown = (sweep: SweepRow): object => ({ ...sweep, relayed: null, pace: null });

/** These sweeps and their scores. */
async function sourcesOf({ db }: Context, sweeps: Sweeps): Promise<SweepRow[]> {
  const all = [];
  for (const sweep of sweeps)
    all.push(sweep, ...(await scoresOf(db, sweep)).map((score) => score.sweep));
  return all;
}

const idsOf = (sweeps: SweepRow[]): number[] => sweeps.map(({ id }) => id);

/** Stands for all that is stored of these sweeps. Labels are events, so they move a head. */
async function storedState({ db }: Context, sweeps: SweepRow[]): Promise<unknown[]> {
  const state: unknown[] = await tableVersions(db, idsOf(sweeps));
  for (const sweep of sweeps) {
    // The analysis is given `sweep`, which may be older than what it then reads.
    const head = await findSweep(db, 'creation', sweep.creation);
    // A reply counts toward the spend before its round is an event.
    state.push([shown(sweep), head && shown(head), await usageOf(db, sweep.id)]);
  }
  return state;
}

/**
 * Keeps reports in the database, under a digest of all that they are made from. `code` identifies the
 * code that analyses, or gives undefined when it cannot, and nothing is then kept or used.
 */
export function cachedAnalyser(
  context: Context,
  analyse: Analyser,
  code: (study: Study) => Promise<string | undefined>,
): Analyser {
  const { db, log, endpoints } = context;
  const running = new Map<string, Promise<Report>>();

  async function keyOf([sweeps, ...settings]: Parameters<Analyser>): Promise<string | undefined> {
    const version = await code(studyOf(context, sweeps[0]));
    if (version === undefined) return undefined;

    // The report shows the options in the order in which they were given.
    const given = JSON.stringify(settings);
    const stored = await storedState(context, await sourcesOf(context, sweeps));
    return digest([version, [...endpoints], given, idsOf(sweeps), stored]);
  }

  async function reportFor(key: string, job: Parameters<Analyser>): Promise<Report> {
    const [sweeps] = job;
    const kept = await findAnalysis(db, sweeps[0].id, key);
    if (kept) return kept;

    const report = await analyse(...job);
    // What changed meanwhile may be in the report only in part.
    if ((await keyOf(job)) === key) {
      const sources = idsOf(await sourcesOf(context, sweeps));
      await saveAnalysis(db, sources, key, report).catch((error: unknown) =>
        log.warn({ error: messageOf(error) }, 'an analysis could not be kept'),
      );
    }
    return report;
  }

  return async (...job) => {
    const [sweeps] = job;
    refuseUnjoinable(sweeps);
    await ensureTables(context, studyOf(context, sweeps[0]));

    const key = await keyOf(job);
    if (key === undefined) return analyse(...job);

    const report = running.get(key) ?? reportFor(key, job).finally(() => running.delete(key));
    running.set(key, report);
    return report;
  };
}
