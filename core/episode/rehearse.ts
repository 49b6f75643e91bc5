import { ascending } from 'd3-array';
import type { Call, Reply } from '../calls/call.js';
import type { Scripted } from '../calls/kinds.js';
import { labelCells } from '../cells/cell-labels.js';
import { cellOf, type Cell } from '../cells/cell.js';
import type { Fact } from '../events/fact.js';
import { project, tablesOf } from '../events/projection.js';
import type { Item } from '../items/item.js';
import type { Study } from '../study/study.js';
import type { SweepData } from '../study/sweep-data.js';
import type { Row } from '../values/table.js';
import { episodeOf, type Episode } from './episode.js';
import type { Replier } from './round-context.js';
import { MAX_ROUNDS, runRound } from './round.js';

export interface Rehearsal {
  /** Unparsed parameters, one entry per cell. */
  cells: unknown[];
  items?: Item[];
  seeds: number[];
  /** Asked once per distinct call. */
  script(call: Call): Scripted;
}

export interface RehearsedEpisode {
  cell: Cell;
  episode: Episode;
  facts: Fact[];
  calls: Call[];
}

/** Plays a small sweep in memory, against a script in place of a model. */
export async function rehearse(study: Study, rehearsal: Rehearsal): Promise<RehearsedEpisode[]> {
  const replies = new Map<string, Reply>();
  const played: RehearsedEpisode[] = [];

  function replyTo(call: Call): Reply {
    const reply = replies.get(call.hash) ?? scripted(rehearsal.script(call));
    replies.set(call.hash, reply);
    return reply;
  }

  for (const cell of rehearsal.cells.map((params) => cellOf(study.params.parse(params)))) {
    for (const item of rehearsal.items ?? [null]) {
      for (const seed of rehearsal.seeds) {
        const episode = episodeOf(cell, item, seed);
        const calls: Call[] = [];
        const facts = await playEpisode(study, cell, episode, async (call) => {
          calls.push(call);
          return replyTo(call);
        });
        played.push({ cell, episode, facts, calls });
      }
    }
  }
  return played;
}

export function scripted(answer: Scripted): Reply {
  const usage = { input_tokens: null, output_tokens: null, served: 'script' };
  if (typeof answer === 'string') return { text: answer, finish: 'stop', ...usage };
  return { text: '', vectors: answer, finish: 'embed', ...usage };
}

/** `facts` gains each round's, for a caller that needs them even if a later round throws. */
export async function playEpisode(
  study: Study,
  cell: Cell,
  episode: Episode,
  replier: Replier,
  facts: Fact[] = [],
): Promise<Fact[]> {
  let state = study.initial(episode);

  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const result = await runRound({ study, cell, episode, round }, state, replier);
    for (const fact of result.facts) facts.push(fact);
    if (result.done) return facts;
    state = result.state;
  }
  throw new Error(`the episode did not end within ${MAX_ROUNDS} rounds`);
}

/** Rehearsed episodes as an analysis reads them. */
export function rehearsedData(
  study: Study,
  played: RehearsedEpisode[],
): SweepData<unknown, Item | null> {
  const { axes, cells } = labelCells([
    ...new Map(played.map(({ cell }) => [cell.id, cell])).values(),
  ]);

  return {
    axes,
    cells,
    requests: async () =>
      new Map(played.flatMap(({ calls }) => calls.map(({ hash, request }) => [hash, request]))),
    async *episodes(...names) {
      for (const cell of cells) {
        for (const { episode, facts } of played.filter((entry) => entry.cell.id === cell.id)) {
          const { rows, ...counts } = project(study, episode, facts);
          const tables = names.map((name) => {
            const found = [...(rows.get(name)?.values() ?? [])];
            return [name, inKeyOrder(found, tablesOf(study)[name]?.key ?? [])] as const;
          });
          const { id, item, seed } = episode;
          yield { id, cell, item, seed, ...counts, rows: Object.fromEntries(tables) };
        }
      }
    },
  };
}

function inKeyOrder(rows: Row[], key: string[]): Row[] {
  const compare = (a: Row, b: Row): number =>
    key.map((column) => ascending(a[column] ?? '', b[column] ?? '')).find(Boolean) ?? 0;
  return rows.toSorted(compare);
}
