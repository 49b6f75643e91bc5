import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Database } from '../adapters/postgres/database.js';
import type { EpisodeRow } from '../adapters/postgres/episodes.js';
import { readDefinition } from '../adapters/postgres/sweep-stream.js';
import { findSweep, listSweeps, type SweepRow } from '../adapters/postgres/sweeps.js';
import type { Endpoints } from '../core/calls/endpoint.js';
import type { Cell } from '../core/cells/cell.js';
import { episodeOf, type Episode } from '../core/episode/episode.js';
import { upcastDefinition } from '../core/events/upcast.js';
import { branchEpisode, branchOf } from '../core/fork/branches.js';
import { InputError, NotFoundError, suggest } from '../core/input/errors.js';
import type { Study } from '../core/study/study.js';
import type { Definition } from '../core/sweep/definition.js';
import { timingOf, type Timing } from './timing.js';

/** What the operator configured. */
export interface Setup {
  studies: Study[];
  endpoints: Endpoints;
  /** Where the endpoints' keys are. */
  env: NodeJS.ProcessEnv;
  leaseMs?: number | undefined;
  /** What the database's disk can still take. A cluster's is on another machine, and cannot tell. */
  spareBytes?: () => Promise<number>;
}

/** What every part of the engine is given. */
export interface Context extends Setup {
  db: Database;
  log: Logger;
  timing: Timing;
  definitionOf(sweep: SweepRow): Promise<Definition>;
}

/** Whatever plays a sweep's episodes: Temporal, or the embedded loop. */
export interface Runner {
  /** Does nothing to a sweep that already runs. */
  start(sweep: SweepRow): Promise<void>;
  isRunning(sweep: SweepRow): Promise<boolean>;
  /** Whether events go on to Kafka. */
  publishes: boolean;
}

export function findStudy({ studies }: Setup, sweep: Pick<SweepRow, 'study'>): Study | undefined {
  return studies.find(({ name }) => name === sweep.study);
}

export function createContext(setup: Setup, db: Database, log: Logger): Context {
  // Every change to a definition is an event of its sweep. Failures are too, but are not counted.
  const definitions = new LRUCache<string, Definition, SweepRow>({
    max: 32,
    ignoreFetchAbort: true,
    async fetchMethod(_key, _stale, { context: sweep }) {
      const stored = await readDefinition(db, sweep.id);
      const study = findStudy(setup, sweep);
      return study ? upcastDefinition(study, stored) : stored;
    },
  });

  return {
    ...setup,
    db,
    log,
    timing: timingOf(setup.leaseMs),
    definitionOf: (sweep) =>
      definitions.forceFetch(`${sweep.creation}:${sweep.seq - sweep.failed}`, { context: sweep }),
  };
}

export async function sweepNamed({ db }: Context, name: string): Promise<SweepRow> {
  const sweep = await findSweep(db, 'name', name);
  if (sweep) return sweep;

  const names = (await listSweeps(db)).map((known) => known.name);
  throw new NotFoundError(`there is no sweep "${name}"; ${suggest(name, names)}`);
}

export function studyOf(setup: Setup, sweep: Pick<SweepRow, 'study'>): Study {
  const study = findStudy(setup, sweep);
  if (study) return study;

  throw new InputError(`the study "${sweep.study}" is not loaded; list its plugin in murmur.yaml`);
}

/** The study, if it is still the version that the sweep began under. */
export function sameStudy(setup: Setup, sweep: SweepRow): Study {
  const study = studyOf(setup, sweep);
  if (study.version === sweep.version) return study;

  throw new InputError(
    `sweep "${sweep.name}" began under version ${sweep.version} of ${study.name}, which is now at ` +
      `${study.version}. Go back to that version, or use a new name with "reuse: [${sweep.name}]"`,
  );
}

export interface EpisodeSetting {
  cell: Cell;
  episode: Episode;
}

export async function settingOf(
  context: Context,
  sweep: SweepRow,
  row: EpisodeRow,
): Promise<EpisodeSetting> {
  const definition = await context.definitionOf(sweep);
  const { cells, items } = definition;
  const cell = cells.get(row.cell);
  const item = row.item === null ? null : items.get(row.item);
  if (cell && item !== undefined) {
    const branch = branchOf(definition, row.episode);
    const episode = branch ? branchEpisode(cell, item, branch) : episodeOf(cell, item, row.seed);
    return { cell, episode };
  }

  const extended = await findSweep(context.db, 'creation', sweep.creation);
  if (extended && extended.total > sweep.total) return settingOf(context, extended, row);
  throw new Error(`episode ${row.episode} is not part of sweep "${sweep.name}"`);
}
