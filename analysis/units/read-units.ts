import { group, sum } from 'd3-array';
import { TOOL_CALLS } from '../../core/calls/tools.js';
import { FORCED } from '../../core/fork/forced.js';
import type { Branch } from '../../core/fork/parent.js';
import { treatmentOf } from '../../core/fork/treatment.js';
import { clusterOf } from '../../core/items/duplicates.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import type { AnalysedEpisode, SweepData } from '../../core/study/sweep-data.js';
import type { Unit, UnitOf } from '../../core/study/unit.js';
import { digest } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import type { Row } from '../../core/values/table.js';
import { healthOf } from '../health.js';
import { measuresOf, valueOf } from '../measures.js';
import { pairBranches } from './branch-units.js';

/** Sampled episodes with fewer characters of replies can be alike by chance. */
const SHORTEST_COPY = 200;

/** The episodes of any study, with or without items. */
export type AnyData = SweepData<unknown, Item | null>;

interface Read {
  unit: Unit;
  /** Equal for duplicate items. */
  subject: string;
  /** Equal for episodes with the same replies and measures. */
  content: string;
  characters: number;
  calls: number;
  branch: Branch | undefined;
}

function temperaturesIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(temperaturesIn);
  if (!isRecord(value)) return [];
  return 'temperature' in value
    ? [value.temperature]
    : Object.values(value).flatMap(temperaturesIn);
}

/**
 * Marks the copies among one cell's episodes of one item. At temperature 0, any two that are alike
 * are copies. Otherwise some are alike by chance, so only a cell in which all are has copies.
 */
function markCopies(episodes: Read[]): void {
  const [first] = episodes;
  if (!first) return;

  const temperatures = temperaturesIn(first.unit.cell.params);
  const greedy = first.calls > 0 && temperatures.length > 0 && temperatures.every((it) => it === 0);
  const alike = group(episodes, ({ content }) => content);
  const unvarying = alike.size === 1 && (first.calls === 0 || first.characters >= SHORTEST_COPY);
  if (!greedy && !unvarying) return;

  for (const copies of alike.values()) {
    for (const { unit } of copies) unit.original = copies[0]?.unit.id ?? unit.id;
  }
}

/** Rule-based agents leave no replies, so their episodes are told apart by the study's tables. */
async function compareTables(study: Study, data: AnyData, reads: Read[]): Promise<void> {
  const silent = new Map(reads.filter(({ calls }) => calls === 0).map((it) => [it.unit.id, it]));
  if (silent.size === 0) return;

  for await (const { id, rows } of data.episodes(...Object.keys(study.tables))) {
    const read = silent.get(id);
    const all = Object.values(rows).flat();
    if (read) read.content = digest(all.map(({ episode, seed, ...row }) => row));
  }
}

function readOf(study: Study, episode: AnalysedEpisode<unknown, Item | null>): Read {
  const { id, cell, item, seed, branch, rows } = episode;
  const replies = (rows.calls ?? []).map(({ reply }) => String(reply));

  // What a branch inherits is the same in both arms, and would water down a difference in health.
  const { round = 1, resampled = 1 } = treatmentOf(cell) ?? {};
  const callsFrom = (first: number): Row[] =>
    (rows.calls ?? []).filter((call) => call.model !== FORCED && !(Number(call.round) < first));
  const sampled = callsFrom(resampled);
  const measures = new Map(
    measuresOf(study, cell.params).map((it) => [it.name, valueOf(it, rows[it.table] ?? [])]),
  );
  const pair = `${seed} ${item?.id ?? ''}`;

  return {
    unit: {
      id,
      cell,
      seed,
      item: item?.id ?? null,
      pair,
      cluster: `${seed}`,
      clusteredBy: 'seed',
      original: id,
      measures,
      ...healthOf(callsFrom(round), rows[TOOL_CALLS]),
    },
    subject: item ? clusterOf(study, item) : '',
    content: digest([replies, [...measures.values()]]),
    characters: sum(sampled, ({ reply }) => String(reply).length),
    calls: sampled.length,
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
  const tables = data.cells.flatMap(({ params }) => study.measures(params).map((it) => it.table));
  if (study.code) tables.push(TOOL_CALLS);
  const reads: Read[] = [];
  for await (const episode of data.episodes(...new Set(['calls', ...tables]))) {
    reads.push(readOf(study, episode));
  }
  reads.sort((a, b) => a.unit.seed - b.unit.seed || a.subject.localeCompare(b.subject, 'en'));

  const repeats = [...group(reads, ({ unit }) => `${unit.cell.id} ${unit.item}`).values()];
  const suspect = repeats.filter(
    (all) => all.length > 1 && all.every((it) => it.content === all[0]?.content),
  );
  await compareTables(study, data, suspect.flat());
  repeats.forEach(markCopies);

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
