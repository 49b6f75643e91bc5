import { group } from 'd3-array';
import { TOOL_CALLS } from '../../core/calls/tools.js';
import type { Branch } from '../../core/fork/parent.js';
import { treatmentOf } from '../../core/fork/treatment.js';
import { clusterOf } from '../../core/items/duplicates.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import type { AnalysedEpisode, SweepData } from '../../core/study/sweep-data.js';
import type { Unit, UnitOf } from '../../core/study/unit.js';
import { digest } from '../../core/values/hash.js';
import { healthOf } from '../health.js';
import { measuresOf, valueIn } from '../measures.js';
import { pairBranches } from './branch-units.js';
import { callsFrom, markCopies, sampledIn, type Played } from './copies.js';

/** The episodes of any study, with or without items. */
export type AnyData = SweepData<unknown, Item | null>;

interface Read extends Played {
  /** Equal for duplicate items. */
  subject: string;
  branch: Branch | undefined;
}

function readOf(study: Study, episode: AnalysedEpisode<unknown, Item | null>): Read {
  const { id, cell, item, seed, branch, unpaired, rounds, rows } = episode;
  const replies = (rows.calls ?? []).map(({ reply }) => digest(reply));

  const measures = new Map(
    measuresOf(study, cell.params).map((it) => [
      it.name,
      valueIn(it, (table) => rows[table] ?? []),
    ]),
  );
  const pair = `${seed} ${item?.id ?? ''}`;

  return {
    unit: {
      id,
      cell,
      seed,
      item: item?.id ?? null,
      pair,
      unpaired,
      rounds,
      cluster: `${seed}`,
      clusteredBy: 'seed',
      original: id,
      measures,
      // What a branch inherits is the same in both arms, and would water down a difference in health.
      ...healthOf(callsFrom(episode, treatmentOf(cell)?.round ?? 1), rows[TOOL_CALLS]),
    },
    subject: item ? clusterOf(study, item) : '',
    content: digest([replies, [...measures.values()]]),
    isSilent: sampledIn(episode).length === 0,
    branch,
  };
}

export interface Units {
  /** By seed and item, whatever the order in which they were stored. */
  units: Unit[];
  unitOf: UnitOf;
}

/** Reads the finished episodes for their measures, their health, and what is independent of what. */
export async function readUnits(study: Study, data: AnyData): Promise<Units> {
  const tables = data.cells.flatMap(({ params }) =>
    study.measures(params).flatMap((it) => [it.table, it.given?.table ?? it.table]),
  );
  if (study.code) tables.push(TOOL_CALLS);
  const reads: Read[] = [];
  for await (const episode of data.episodes(...new Set(['calls', ...tables]))) {
    reads.push(readOf(study, episode));
  }
  reads.sort((a, b) => a.unit.seed - b.unit.seed || a.subject.localeCompare(b.subject, 'en'));

  await markCopies(study, data, reads);

  // One item is no sample of items, and leaves only the seeds to vary.
  const subjects = group(reads, ({ subject }) => subject);
  if (subjects.size > 1) {
    for (const { unit, subject } of reads)
      Object.assign(unit, { cluster: subject, clusteredBy: 'item' });
  }

  pairBranches(reads.flatMap(({ branch, ...read }) => (branch ? { ...read, branch } : [])));

  const byId = new Map(reads.map(({ unit }) => [unit.id, unit]));
  return {
    units: [...byId.values()],
    unitOf({ id }) {
      const unit = byId.get(id);
      if (!unit) throw new Error(`episode ${id} is not among those analysed`);
      return unit;
    },
  };
}
