import { group, sum } from 'd3-array';
import { isGreedy } from '../../core/calls/call.js';
import { speakerOf } from '../../core/episode/round-context.js';
import { FORCED } from '../../core/fork/forced.js';
import { treatmentOf } from '../../core/fork/treatment.js';
import type { Study } from '../../core/study/study.js';
import type { AnalysedEpisode, SweepData } from '../../core/study/sweep-data.js';
import type { Unit } from '../../core/study/unit.js';
import { digest } from '../../core/values/hash.js';
import type { Row } from '../../core/values/table.js';

/** Sampled episodes with fewer characters of replies can be alike by chance. */
const SHORTEST_COPY = 200;
/** Requests are read for so many calls at a time. */
const CALLS_A_READ = 500;

/** An episode, with what is equal for those that have the same replies and measures. */
export interface Played {
  unit: Unit;
  content: string;
  isSilent: boolean;
}

/** What an episode was asked, and what it rests on if it was asked nothing. */
interface Asked {
  sameness: string;
  isGreedy: boolean;
  /** It says too much to be like another by chance. */
  isTelling: boolean;
}

/** The calls that a model answered from this round on. */
export function callsFrom({ rows }: AnalysedEpisode, first: number): Row[] {
  return (rows.calls ?? []).filter(
    (call) => call.model !== FORCED && !(Number(call.round) < first),
  );
}

/** Without those that a branch inherits. */
export function sampledIn(episode: AnalysedEpisode): Row[] {
  const { round = 1, resampled = 1 } = treatmentOf(episode.cell) ?? {};
  const preceding = episode.branch?.parent.preceding?.at(-1);
  if (!preceding) return callsFrom(episode, resampled);

  const inherited = new Set(preceding);
  const speakerIn = ({ purpose, agent }: Row): string =>
    speakerOf(String(purpose), typeof agent === 'number' && agent >= 0 ? agent : null);
  return callsFrom(episode, round).filter(
    (call) => call.round !== round || !inherited.has(speakerIn(call)),
  );
}

async function askedOf(
  study: Study,
  data: SweepData,
  suspects: Played[],
): Promise<Map<string, Asked>> {
  const wanted = new Set(suspects.map(({ unit }) => unit.id));
  const asked = new Map<string, Asked>();
  const waiting = new Map<string, Row[]>();

  async function readRequests(): Promise<void> {
    const hashes = [...waiting.values()].flat().map(({ call }) => String(call));
    const found = await data.requests?.(hashes);
    for (const [id, calls] of waiting) {
      const requests = calls.map(({ call }) => found?.get(String(call)));
      const isTelling = sum(calls, ({ reply }) => String(reply).length) >= SHORTEST_COPY;
      asked.set(id, { sameness: digest(requests), isGreedy: requests.every(isGreedy), isTelling });
    }
    waiting.clear();
  }

  // Rule-based agents leave no replies, so their episodes are told apart by the study's tables.
  const tables = suspects.some(({ isSilent }) => isSilent) ? Object.keys(study.tables) : [];
  for await (const episode of data.episodes('calls', ...tables)) {
    if (!wanted.has(episode.id)) continue;

    const calls = sampledIn(episode);
    if (calls.length > 0) waiting.set(episode.id, calls);
    else {
      const rows = tables.flatMap((table) => episode.rows[table] ?? []);
      const sameness = digest(rows.map(({ episode, seed, ...row }) => row));
      asked.set(episode.id, { sameness, isGreedy: false, isTelling: true });
    }
    if (sum(waiting.values(), ({ length }) => length) >= CALLS_A_READ) await readRequests();
  }
  await readRequests();
  return asked;
}

/**
 * A copy has the same requests, replies and measures as another seed's episode. At temperature 0
 * that settles it. Sampled episodes can agree by chance, so there all of an item's seeds must.
 */
export async function markCopies(study: Study, data: SweepData, all: Played[]): Promise<void> {
  const repeats = [...group(all, ({ unit }) => `${unit.cell.id} ${unit.item}`).values()];
  const suspects = repeats.flatMap((seeds) =>
    [...group(seeds, ({ content }) => content).values()]
      .filter((alike) => alike.length > 1 && (alike.length === seeds.length || !alike[0]?.isSilent))
      .map((alike) => ({ alike, seeds: seeds.length })),
  );
  if (suspects.length === 0) return;

  const asked = await askedOf(
    study,
    data,
    suspects.flatMap(({ alike }) => alike),
  );
  for (const { alike, seeds } of suspects) {
    for (const copies of group(alike, ({ unit }) => asked.get(unit.id)?.sameness).values()) {
      const original = copies[0]?.unit.id ?? '';
      const { isGreedy = false, isTelling = false } = asked.get(original) ?? {};
      if (!isGreedy && !(isTelling && copies.length === seeds)) continue;

      for (const { unit } of copies) unit.original = original;
    }
  }
}
