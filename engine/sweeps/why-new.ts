import { least } from 'd3-array';
import { episodesByName } from '../../adapters/postgres/episodes.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { requestIn, type Call } from '../../core/calls/call.js';
import { requestDifference } from '../../core/calls/request-difference.js';
import type { Cell } from '../../core/cells/cell.js';
import { episodeOf, type Episode } from '../../core/episode/episode.js';
import { isModelReplied, type ModelReplied } from '../../core/events/episode-facts.js';
import { differences } from '../../core/sweep/extension.js';
import { canonical } from '../../core/values/hash.js';
import type { Context } from '../context.js';
import { factsOf } from '../results/episodes.js';

/** The first call of an episode that `reuse` does not find. */
export interface NewCall {
  cell: Cell;
  episode: Episode;
  call: Call;
  asked: ModelReplied;
}

/** Each takes reading an episode. */
const MOST_COMPARED = 24;
const MOST_REASONS = 5;

const momentOf = ({ round, purpose, agent, attempt }: ModelReplied): string =>
  canonical([round, purpose, agent, attempt]);

/** Sets the call beside the one that the nearest cell of the source made at the same moment. */
async function compared(
  context: Context,
  source: SweepRow,
  { cell, episode, call, asked }: NewCall,
): Promise<string> {
  const { cells } = await context.definitionOf(source);
  const nearest = least(cells.values(), ({ params }) => differences(params, cell.params).length);
  const ids = nearest ? [episodeOf(nearest, episode.item, episode.seed).id] : [];
  const [head] = await episodesByName(context.db, source.id, ids);

  const facts = head ? await factsOf(context, head) : [];
  const old = facts.filter(isModelReplied).find((fact) => momentOf(fact) === momentOf(asked));
  const stored = old && (await readCalls(context.db, source.id, [old.call])).get(old.call);
  if (!stored) return `"${source.name}" has no such call`;
  if (stored.hash === call.hash)
    return `"${source.name}" did not send it as it would be sent now, or got no reply`;

  return (
    requestDifference(requestIn(stored.body), call.request) ??
    `its sampling seed differs from that in "${source.name}", as its step has another name, place or edition`
  );
}

/** Why episodes first need a call of their own, as sentences. Whatever hears that reply is new as well. */
export async function whyNew(
  context: Context,
  sources: SweepRow[],
  calls: NewCall[],
): Promise<string[]> {
  const definitions = await Promise.all(sources.map((source) => context.definitionOf(source)));
  const reasons = new Map<string, string>();
  const seen = new Set<string>();

  for (const first of calls) {
    const { cell, episode, asked } = first;
    const { seed, item } = episode;
    const withSeed = definitions.filter(({ seeds }) => seeds.includes(seed));
    const alike = withSeed.find(({ items }) => !item || items.has(item.id));
    const source = alike && sources[definitions.indexOf(alike)];

    if (!source) {
      const [noun, example] = withSeed.length === 0 ? ['seeds', seed] : ['items', item?.id];
      if (!reasons.has(noun)) reasons.set(noun, `Some ${noun} are new, such as ${example}.`);
      continue;
    }

    const key = `${cell.id} ${asked.purpose}`;
    if (seen.has(key) || seen.size >= MOST_COMPARED) continue;
    seen.add(key);

    const cause = await compared(context, source, first);
    const kind = `${asked.purpose} ${cause}`;
    if (!reasons.has(kind))
      reasons.set(kind, `"${asked.purpose}" in round ${asked.round}: ${cause}.`);
  }
  return [...reasons.values()].slice(0, MOST_REASONS);
}
