import { greatest, group } from 'd3-array';
import { streamPages } from '../../adapters/postgres/commits.js';
import { listEpisodes } from '../../adapters/postgres/episode-lists.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { nameOf, pick } from '../../analysis/groups.js';
import { requestIn } from '../../core/calls/call.js';
import { isFirstAsked, promptText } from '../../core/calls/kinds.js';
import { askOf } from '../../core/calls/tools.js';
import { covering } from '../../core/cells/covering.js';
import { isModelReplied, type ModelReplied } from '../../core/events/episode-facts.js';
import type { Report } from '../../core/views/report.js';
import type { Context } from '../context.js';
import { labelledCells } from './cells.js';

const MOST = { cells: 40, calls: 300, perPurpose: 3, prompts: 60 };

type Sample = Report['methods']['prompts'][number];

/** A prompt's lines without their numbers, and without those that pass on what a model said. */
function wordingOf(text: string, replies: string): string[] {
  const lines = text.split('\n').map((line) => line.trim());
  const isQuoted = (line: string): boolean =>
    line.length >= 12 && replies.includes(line.slice(-24));
  return lines
    .filter((line) => !isQuoted(line))
    .map((line) => line.replace(/[^\p{L}]+/gu, ' ').trim());
}

/** Those in the first page of an episode's log. */
async function firstReplies({ db }: Context, stream: number): Promise<ModelReplied[]> {
  for await (const commits of streamPages(db, stream))
    return commits.flatMap(({ facts }) => facts.filter(isModelReplied));
  return [];
}

/** Real prompts, from one episode of each kind of cell: those with wording that no earlier one has. */
export async function samplePrompts(context: Context, sweep: SweepRow): Promise<Sample[]> {
  const { axes, cells } = await labelledCells(context, sweep);
  const seen = new Set<string>();
  const samples: Sample[] = [];

  for (const { id, labels } of covering({ axes, cells }).slice(0, MOST.cells)) {
    const [head] = await listEpisodes(context.db, sweep.id, { cell: id, only: 'tabled', limit: 1 });
    const replies = head ? await firstReplies(context, head.id) : [];
    const asked = replies.filter(isFirstAsked).slice(0, MOST.calls);
    const calls = await readCalls(
      context.db,
      sweep.id,
      asked.map(({ call }) => call),
    );
    const said = replies.map(({ reply }) => reply).join('\n');

    const candidateOf = ({
      call,
      round,
    }: ModelReplied): { round: number; text: string; wording: string[] }[] => {
      const body = calls.get(call)?.body;
      const text = body && promptText(requestIn(body));
      return text ? [{ round, text, wording: wordingOf(text, said) }] : [];
    };
    const novelty = ({ wording }: { wording: string[] }): number =>
      new Set(wording.filter((line) => !seen.has(line))).size;

    for (const [purpose, facts] of group(asked, (fact) => askOf(fact.purpose))) {
      const candidates = facts.flatMap(candidateOf);

      for (let taken = 0; taken < MOST.perPurpose; taken++) {
        const best = greatest(candidates, novelty);
        if (!best || novelty(best) === 0) break;

        for (const line of best.wording) seen.add(line);
        const where = [nameOf(pick(labels, axes)), `round ${best.round}`]
          .filter(Boolean)
          .join(', ');
        samples.push({ purpose, where, text: best.text });
      }
    }
  }
  return samples.slice(0, MOST.prompts);
}
