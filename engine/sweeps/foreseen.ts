import { cross, range } from 'd3-array';
import { sweepsHolding } from '../../adapters/postgres/replies.js';
import { listSweeps } from '../../adapters/postgres/sweeps.js';
import { listed } from '../../analysis/wording.js';
import { madeUpReply } from '../../core/calls/kinds.js';
import { episodeOf } from '../../core/episode/episode.js';
import { scripted } from '../../core/episode/rehearse.js';
import { runRound } from '../../core/episode/round.js';
import { unlessEpisodeFails } from '../../core/study/fault.js';
import type { ResolvedSweep } from '../../core/sweep/design.js';
import type { Foreseen } from '../../core/sweep/primary.js';
import { canonical } from '../../core/values/hash.js';
import type { Context } from '../context.js';
import { couldFind } from '../results/hindsight.js';

/** The first round of so many episodes is rehearsed for its requests, or until it has made so many. */
const MOST = { episodes: 100, calls: 5000 };

/** The first of them, and others at even steps. */
function spread<T>(all: T[], most: number): T[] {
  return range(0, all.length, Math.ceil(all.length / most)).flatMap((at) => all.slice(at, at + 1));
}

/**
 * The stored sweeps that already hold some of a new one's replies or episodes. A primary that is named
 * over those may have been picked for its result.
 */
export async function foreseenBy(context: Context, sweep: ResolvedSweep): Promise<Foreseen[]> {
  const { study, primary } = sweep;
  const stored = primary ? await listSweeps(context.db) : [];
  const earlier = stored.filter(({ kind, total }) => kind !== 'score' && total > 0);
  if (earlier.length === 0 || stored.some(({ name }) => name === sweep.name)) return [];

  const seeds = spread(sweep.seeds, 5);
  const items = sweep.items.length > 0 ? spread(sweep.items, 4) : [null];
  const cells = spread(sweep.cells, MOST.episodes / seeds.length / items.length);
  const [hashes, episodes] = [new Set<string>(), new Array<string>()];

  for (const [seed, [item, cell]] of cross(seeds, cross(items, cells))) {
    const episode = episodeOf(cell, item, seed);
    episodes.push(episode.id);
    if (hashes.size > MOST.calls) continue;

    await runRound({ study, cell, episode, round: 1 }, study.initial(episode), async (call) => {
      // An embedding is the same under every seed.
      if (call.request.kind === 'chat') hashes.add(call.hash);
      return scripted(madeUpReply(call));
    }).catch(unlessEpisodeFails);
  }

  const ids = earlier.map(({ id }) => id);
  const holding = await sweepsHolding(context.db, ids, [...hashes], episodes);
  const found: Foreseen[] = [];
  for (const other of earlier.filter(({ id }) => holding.includes(id))) {
    const { seeds, items } = await context.definitionOf(other);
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
      'For a confirmatory one, give it seeds of its own, as with "first_seed: 1001".',
  ];
}
