import type { Call } from '../calls/call.js';
import { madeUpReply, promptText } from '../calls/kinds.js';
import { labelCells } from '../cells/cell-labels.js';
import type { AnalysedCell, Cell } from '../cells/cell.js';
import { episodeOf } from '../episode/episode.js';
import { scripted } from '../episode/rehearse.js';
import { runRound, type Replier } from '../episode/round.js';
import { isModelReplied } from '../events/episode-facts.js';
import type { Study } from '../study/study.js';
import { canonical } from '../values/hash.js';
import type { Preview } from '../views/plan.js';
import type { ResolvedSweep } from './design.js';

const MOST = { cells: 24, rounds: 12, prompts: 60 };

type Asked = Omit<Preview, 'cell'>;

/** Few cells that have every value of every axis between them. */
function covering({ axes, cells }: { axes: string[]; cells: AnalysedCell[] }): AnalysedCell[] {
  const seen = new Set<string>();

  return cells.filter(({ labels }, at) => {
    const before = seen.size;
    for (const axis of axes) seen.add(canonical([axis, labels[axis]]));
    return at === 0 || seen.size > before;
  });
}

/** An episode's first prompts. The first reply for each purpose is unreadable, to show its reminder. */
async function promptsOf(study: Study, cell: Cell, sweep: ResolvedSweep): Promise<Asked[]> {
  const episode = episodeOf(cell, sweep.items[0] ?? null, sweep.seeds[0] ?? 1);
  const calls = new Map<string, { call: Call; exact: boolean }>();
  const purposes = new Set<string>();
  let hasReplied = false;

  const replier: Replier = async (call) => {
    calls.set(call.hash, { call, exact: !hasReplied });
    const purpose = call.speaker.replace(/\/\d*$/, '');
    const isFirst = call.request.kind === 'chat' && !purposes.has(purpose);
    purposes.add(purpose);

    // The calls that a round makes at once are all made before this goes on.
    await Promise.resolve();
    hasReplied = true;
    return scripted(isFirst ? '' : madeUpReply(call));
  };

  const asked: Asked[] = [];
  let state = study.initial(episode);
  for (let round = 1, done = false; round <= MOST.rounds && !done; round++) {
    const played = await runRound({ study, cell, episode, round }, state, replier);
    ({ state, done } = played);

    for (const { purpose, agent, attempt, call: hash } of played.facts.filter(isModelReplied)) {
      const { call, exact = false } = calls.get(hash) ?? {};
      if (call?.request.kind !== 'chat') continue;
      asked.push({ purpose, round, agent, attempt, exact, request: call.request });
    }
  }
  return asked;
}

/**
 * One prompt of each kind that a sweep would send, from its first item and seed. A prompt is of a new
 * kind if it opens a cell in other words than any before, or has a word that is new to its purpose.
 */
export async function previewPrompts(sweep: ResolvedSweep): Promise<Preview[]> {
  const labelled = labelCells(sweep.cells);
  const seen = new Set<string>();
  const previews: Preview[] = [];

  for (const cell of covering(labelled).slice(0, MOST.cells)) {
    const labels = Object.fromEntries(
      labelled.axes.map((axis) => [axis, cell.labels[axis] ?? null]),
    );

    for (const [at, asked] of (await promptsOf(sweep.study, cell, sweep)).entries()) {
      const text = promptText(asked.request);
      const marks = [...(text.toLowerCase().match(/\p{L}+/gu) ?? []), at === 0 ? text : ''];

      const before = seen.size;
      for (const mark of marks) seen.add(`${asked.purpose} ${mark}`);
      if (seen.size > before) previews.push({ ...asked, cell: labels });
    }
  }
  return previews.slice(0, MOST.prompts);
}
