import { range, sum } from 'd3-array';
import { findReplies } from '../../adapters/postgres/replies.js';
import { findSweep } from '../../adapters/postgres/sweeps.js';
import type { Call } from '../../core/calls/call.js';
import { madeUpReply } from '../../core/calls/kinds.js';
import { isReusable } from '../../core/calls/served.js';
import type { Cell } from '../../core/cells/cell.js';
import { episodeOf, type Episode } from '../../core/episode/episode.js';
import { playEpisode, scripted } from '../../core/episode/rehearse.js';
import type { Replier } from '../../core/episode/round-context.js';
import { isModelReplied, isPaid } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { unlessEpisodeFails } from '../../core/study/fault.js';
import { episodeCount, type ResolvedSweep } from '../../core/sweep/design.js';
import { chunked } from '../../core/values/chunked.js';
import { randomFrom } from '../../core/values/random.js';
import { batched } from '../batched.js';
import type { Context } from '../context.js';
import { whyNew, type NewCall } from './why-new.js';

/** A larger sweep is judged by so much of it, in episodes drawn by seed. */
const MOST = { episodes: 200, calls: 20_000 };
/** Episodes that are played together share their queries, and hold all their replies. */
const TOGETHER = 5;

export interface ReuseEstimate {
  episodes: number;
  /** By model, the share of its planned calls that need not be paid for. */
  saved: Map<string, number>;
  /** Why the others must be. */
  reasons: string[];
}

function sampleOf(sweep: ResolvedSweep): { cell: Cell; episode: Episode }[] {
  const { cells, items, seeds } = sweep;
  const calls = sum(sweep.study.models(cells[0]?.params, items[0] ?? null), (use) => use.calls);
  const size = Math.min(MOST.episodes, Math.ceil(MOST.calls / calls));
  const drawn = randomFrom('reuse')
    .shuffle(range(episodeCount(sweep)))
    .slice(0, size);

  return drawn.flatMap((at) => {
    const rest = Math.floor(at / cells.length);
    const [cell, seed] = [cells[at % cells.length], seeds[rest % seeds.length]];
    const item = items[Math.floor(rest / seeds.length)] ?? null;
    return cell && seed !== undefined ? [{ cell, episode: episodeOf(cell, item, seed) }] : [];
  });
}

/**
 * Plays episodes on the replies that `reuse` offers. Where one is missing a made-up reply stands in,
 * so the later prompts that do not depend on it, as with a new judge, are still found.
 */
export async function estimateReuse(
  context: Context,
  sweep: ResolvedSweep,
): Promise<ReuseEstimate> {
  const { db, endpoints } = context;
  const { study } = sweep;
  const named = await Promise.all(sweep.reuse.map((name) => findSweep(db, 'name', name)));
  const sources = named.filter((source) => source !== undefined);
  const ids = sources.map(({ id }) => id);

  const find = batched(async (hashes: string[]) => {
    const found = await findReplies(db, ids, hashes);
    found.sort((a, b) => ids.indexOf(a.sweep) - ids.indexOf(b.sweep));
    return hashes.map((hash) => found.filter((row) => row.hash === hash));
  });

  const planned = new Map<string, number>();
  const saved = new Map<string, number>();
  const add = (to: Map<string, number>, model: string, calls: number): unknown =>
    to.set(model, (to.get(model) ?? 0) + calls);

  async function play({ cell, episode }: { cell: Cell; episode: Episode }): Promise<NewCall[]> {
    const missing = new Map<string, Call>();
    const replier: Replier = async (call) => {
      const rows = await find(call.hash);
      const stored = rows?.find(({ reply }) => isReusable(reply, call.request, endpoints));
      if (!stored) missing.set(call.hash, call);
      return stored?.reply ?? scripted(madeUpReply(call));
    };
    const facts: Fact[] = [];
    await playEpisode(study, cell, episode, replier, facts).catch(unlessEpisodeFails);
    const asked = facts.filter(isModelReplied).filter(isPaid);

    for (const { model, calls } of study.models(cell.params, episode.item)) {
      add(planned, model, calls);
      // An episode that is there whole also saves the calls that it turns out not to make.
      if (missing.size === 0) add(saved, model, calls);
    }
    for (const { model, call, attempt } of missing.size > 0 ? asked : []) {
      if (attempt === 1 && !missing.has(call)) add(saved, model, 1);
    }

    const [call] = missing.values();
    const first = asked.find((fact) => fact.call === call?.hash);
    return call && first ? [{ cell, episode, call, asked: first }] : [];
  }

  const sample = ids.length > 0 ? sampleOf(sweep) : [];
  const firsts: NewCall[] = [];
  for (const episodes of chunked(sample, TOGETHER))
    firsts.push(...(await Promise.all(episodes.map(play))).flat());

  const shares = [...saved].map(
    ([model, calls]) => [model, Math.min(1, calls / (planned.get(model) || 1))] as const,
  );
  return {
    episodes: sample.length,
    saved: new Map(shares),
    reasons: await whyNew(context, sources, firsts),
  };
}
