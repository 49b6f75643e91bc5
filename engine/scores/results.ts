import { groups, mean, sum } from 'd3-array';
import { z } from 'zod';
import { listEpisodes } from '../../adapters/postgres/episode-lists.js';
import { rowsByEpisode } from '../../adapters/postgres/metric-rows.js';
import { PAGE_BYTES } from '../../adapters/postgres/read-page.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { healthOf } from '../../analysis/health.js';
import { InputError } from '../../core/input/errors.js';
import { emptyScore, type Score } from '../../core/score/score.js';
import { scoreStudy } from '../../core/score/study.js';
import { canonical } from '../../core/values/hash.js';
import type { Columns, Row } from '../../core/values/table.js';
import type { Context } from '../context.js';
import { dataOf, finishedEpisodes } from '../results/sweep-data.js';
import { cellOfScore, judgedAs, type StoredScore } from './stored.js';

const EPISODES_PER_PAGE = 200;

/** The columns of the table `scores`. The last three are empty for a verdict on a whole episode. */
export const SCORE_COLUMNS: Columns = {
  score: 'text',
  value: 'integer',
  reason: 'text',
  turn: 'integer',
  round: 'integer',
  speaker: 'text',
};

const numberOf = (value: unknown): number | null => (typeof value === 'number' ? value : null);

/** A score's finished episodes, as an analysis takes them. */
export async function readScore(context: Context, { name, sweep }: StoredScore): Promise<Score> {
  const { params: question } = await cellOfScore(context, sweep);
  const score = emptyScore(name, question);
  const data = await dataOf(context, sweep, await finishedEpisodes(context, sweep));

  for await (const { item, rows } of data.episodes('verdicts', 'labels', 'calls')) {
    const verdicts = new Map(rows.verdicts?.map(({ turn, value }) => [turn, numberOf(value)]));
    const read = [...verdicts.values()].filter((value) => value !== null);

    if (item) score.values.set(item.id, mean(read) ?? null);
    // Each turn's verdict is a round of the score, though none counts for more than another.
    const calls = (rows.calls ?? []).map((it) => ({
      ...it,
      purpose: `score ${name}`,
      round: 1,
      agent: it.round ?? 0,
    }));
    if (item) score.faults.set(item.id, healthOf(calls));
    score.verdicts += verdicts.size;
    score.unreadable += verdicts.size - read.length;

    for (const { turn, task, labeller, value } of rows.labels ?? []) {
      const label = { task: String(task), labeller: String(labeller), value: Number(value) };
      score.labels.push({ ...label, judged: verdicts.get(turn) ?? null });
    }
  }
  return score;
}

/** The scores of sweeps that are reported together. Those of one name must have asked the same. */
export function joinScores(sweeps: { name: string; scores: Score[] }[]): {
  scores: Score[];
  warnings: string[];
} {
  if (sweeps.length === 1) return { scores: sweeps[0]?.scores ?? [], warnings: [] };

  const all = sweeps.flatMap(({ name, scores }) => scores.map((it) => ({ ...it, sweep: name })));
  const within = <T>(sweep: string, byEpisode: Map<string, T>): [string, T][] =>
    Array.from(byEpisode, ([id, it]) => [`${sweep}/${id}`, it]);
  const joined: ReturnType<typeof joinScores> = { scores: [], warnings: [] };

  for (const [name, same] of groups(all, (score) => score.name)) {
    const [question, other] = new Map(
      same.map((it) => [canonical(it.question), it.question]),
    ).values();
    if (!question || other) {
      joined.warnings.push(
        `The score ${name} is left out, since its question or judge differs between the sweeps.`,
      );
      continue;
    }
    joined.scores.push({
      name,
      question,
      values: new Map(same.flatMap(({ sweep, values }) => within(sweep, values))),
      faults: new Map(same.flatMap(({ sweep, faults }) => within(sweep, faults))),
      verdicts: sum(same, ({ verdicts }) => verdicts),
      unreadable: sum(same, ({ unreadable }) => unreadable),
      labels: same.flatMap(({ labels }) => labels),
    });
  }
  return joined;
}

/** How many rows of the page that follows an episode were given, and that episode. */
const cursorSchema = z
  .string()
  .regex(/^\d+_[\w-]*$/)
  .transform((text) => text.split('_'));

/** The next rows of the table `scores`, by episode, score and turn. */
export async function scoreRows(
  context: Context,
  scored: SweepRow,
  scores: StoredScore[],
  { after = '0_', limit }: { after?: string | undefined; limit: number },
): Promise<{ rows: Row[]; next: string | null }> {
  const [given, last] = cursorSchema.safeParse(after).data ?? [];
  if (given === undefined) {
    throw new InputError('"after" must be the "next" of an earlier page of this table');
  }

  const page = await listEpisodes(context.db, scored.id, {
    after: last || undefined,
    limit: EPISODES_PER_PAGE,
  });
  const readers = [];
  for (const { name, sweep } of scores) {
    const ids = await judgedAs(
      context,
      sweep,
      page.map(({ episode }) => episode),
    );
    const table = { study: scoreStudy, sweep: sweep.name, table: 'verdicts' };
    readers.push({ name, reader: rowsByEpisode(context.db, table, ids) });
  }

  const rows: Row[] = [];
  let [skipped, previous, size] = [Number(given), last, 0];

  for (const { episode } of page) {
    const own: Row[] = [];
    for (const { name, reader } of readers) {
      for (const { scored, call, ...row } of (await reader.next()).value ?? [])
        own.push({ ...row, episode, score: name, turn: row.turn || null });
    }

    for (const [at, row] of [...own.entries()].slice(skipped)) {
      if (rows.length === limit || size >= PAGE_BYTES) return { rows, next: `${at}_${previous}` };
      rows.push(row);
      size += String(row.reason).length;
    }
    [skipped, previous] = [Math.max(0, skipped - own.length), episode];
  }
  return { rows, next: page.length === EPISODES_PER_PAGE ? `0_${previous}` : null };
}
