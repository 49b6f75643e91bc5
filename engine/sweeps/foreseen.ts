import { cross, range } from 'd3-array';
import { holdsAny } from '../../adapters/postgres/replies.js';
import { listSweeps } from '../../adapters/postgres/sweeps.js';
import { couldFind } from '../../analysis/after-looks.js';
import { listed } from '../../analysis/wording.js';
import type { Cell } from '../../core/cells/cell.js';
import { isGreedy, type Call } from '../../core/calls/call.js';
import { madeUpReply } from '../../core/calls/kinds.js';
import { episodeOf, type Episode } from '../../core/episode/episode.js';
import { scripted } from '../../core/episode/rehearse.js';
import { runRound } from '../../core/episode/round.js';
import { unlessEpisodeFails } from '../../core/study/fault.js';
import type { Study } from '../../core/study/study.js';
import type { Definition } from '../../core/sweep/definition.js';
import type { ResolvedSweep } from '../../core/sweep/design.js';
import type { Foreseen } from '../../core/sweep/primary.js';
import { canonical, digest } from '../../core/values/hash.js';
import type { Context } from '../context.js';

/** For each earlier sweep, the first round of so many episodes is rehearsed for its requests. */
const MOST = { seeds: 3, items: 4, cells: 8, calls: 5000 };

/** The first of them, and others at even steps. */
function spread<T>(all: T[], most: number): T[] {
  return range(0, all.length, Math.ceil(all.length / most)).flatMap((at) => all.slice(at, at + 1));
}

type Opening = (cell: Cell, episode: Episode) => Promise<Call[]>;

/** The chat calls of an episode's first round. An embedding is the same under every seed. */
function openingsOf(study: Study): Opening {
  const known = new Map<string, Call[]>();

  return async (cell, episode) => {
    const calls = known.get(episode.id) ?? [];
    if (known.has(episode.id)) return calls;

    known.set(episode.id, calls);
    await runRound({ study, cell, episode, round: 1 }, study.initial(episode), async (call) => {
      if (call.request.kind === 'chat') calls.push(call);
      return scripted(madeUpReply(call));
    }).catch(unlessEpisodeFails);
    return calls;
  };
}

/** Those that pass the test, if any do. */
function preferring<T>(all: T[], test: (it: T) => boolean): T[] {
  return all.some(test) ? all.filter(test) : all;
}

/** Calls and episodes of the new sweep, from where it overlaps with an earlier one. */
async function probesFor(
  sweep: ResolvedSweep,
  earlier: Definition,
  opening: Opening,
): Promise<Record<'hashes' | 'episodes', string[]>> {
  const played = new Set(earlier.seeds);
  const seeds = spread(
    preferring(sweep.seeds, (seed) => played.has(seed)),
    MOST.seeds,
  );
  const items = spread(
    preferring(sweep.items, ({ id }) => earlier.items.has(id)),
    MOST.items,
  );
  const cells = spread(
    preferring(sweep.cells, ({ id }) => earlier.cells.has(id)),
    MOST.cells,
  );
  const [hashes, episodes] = [new Set<string>(), new Array<string>()];

  for (const [seed, [item, cell]] of cross(
    seeds,
    cross(items.length > 0 ? items : [null], cells),
  )) {
    const episode = episodeOf(cell, item, seed);
    episodes.push(episode.id);
    if (hashes.size > MOST.calls) continue;

    let calls = await opening(cell, episode);
    // At temperature 0, another seed gives the same replies to the same requests.
    if (!played.has(seed) && calls.every(({ request }) => isGreedy(request))) {
      const theirs = await opening(cell, episodeOf(cell, item, earlier.seeds[0] ?? seed));
      const requestsOf = (some: Call[]): string => digest(some.map(({ request }) => request));
      if (requestsOf(theirs) === requestsOf(calls)) calls = theirs;
    }
    for (const { hash } of calls) hashes.add(hash);
  }
  return { hashes: [...hashes], episodes };
}

/**
 * The stored sweeps that already hold some of a new one's replies or episodes. A primary that is named
 * over those may have been picked for its result.
 */
export async function foreseenBy(context: Context, sweep: ResolvedSweep): Promise<Foreseen[]> {
  const { study, primary } = sweep;
  const stored = primary ? await listSweeps(context.db) : [];
  const earlier = stored.filter((it) => it.study === study.name && it.total > 0);
  if (earlier.length === 0 || stored.some(({ name }) => name === sweep.name)) return [];

  const opening = openingsOf(study);
  const found: Foreseen[] = [];
  for (const other of earlier) {
    const definition = await context.definitionOf(other);
    const { hashes, episodes } = await probesFor(sweep, definition, opening);
    if (!(await holdsAny(context.db, other.id, hashes, episodes))) continue;

    const { seeds, items } = definition;
    const isSmaller =
      other.total < sweep.cells.length * (sweep.items.length || 1) * sweep.seeds.length;
    const isSameTest = canonical(other.primary_test) === canonical(primary);
    const look = isSameTest && isSmaller && couldFind({ seeds: seeds.length, items: items.size });
    found.push({ sweep: other.name, look });
  }
  return found;
}

export function foreseenWarnings(foreseen: Foreseen[]): string[] {
  if (foreseen.length === 0) return [];

  const names = listed(foreseen.map(({ sweep }) => `"${sweep}"`));
  return [
    `Some of this sweep's results are already in ${names}, so its primary test is exploratory. ` +
      'For a confirmatory one, give it seeds of its own, as with "first_seed: 1001", or at temperature 0 items of its own.',
  ];
}
