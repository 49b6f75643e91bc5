import { appendToEpisodes } from '../../adapters/postgres/commits.js';
import type { ListedEpisode } from '../../adapters/postgres/episode-lists.js';
import { episodesById } from '../../adapters/postgres/episodes.js';
import { lockName, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { isEngineFact } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { InputError, messageOf, type Problem } from '../../core/input/errors.js';
import type { Study } from '../../core/study/study.js';
import { digest } from '../../core/values/hash.js';
import type { TablePage } from '../../core/views/cells.js';
import type { FilledSheet } from '../../core/views/labels.js';
import { settingOf, studyOf, type Context } from '../context.js';
import { applyEvents } from '../tables/apply.js';
import { episodePages, factsOf } from './episodes.js';

type Labelling = NonNullable<Study['labelling']>;

interface Task {
  /** Opaque, and the same wherever the sweep is imported. Starts with a letter, to survive spreadsheets. */
  id: string;
  head: ListedEpisode;
  key: string;
  shown: Record<string, string>;
}

function labellingOf(study: Study): Labelling {
  if (!study.labelling) throw new InputError(`${study.name} has nothing for people to label`);
  return study.labelling;
}

async function* tasksOf(context: Context, sweep: SweepRow): AsyncGenerator<Task> {
  const labelling = labellingOf(studyOf(context, sweep));

  for await (const page of episodePages(context, sweep, { only: 'tabled', limit: 100 })) {
    for (const head of page) {
      const { episode } = await settingOf(context, sweep, head);
      const facts = (await factsOf(context, head)).filter((fact) => !isEngineFact(fact));

      // The id covers what was shown, so a sheet fits no other sweep that shares its episodes' ids.
      for (const { key, shown } of labelling.tasks(facts, episode)) {
        yield { id: `r${digest([head.episode, key, shown], 15)}`, head, key, shown };
      }
    }
  }
}

/** A blind sample in a seeded order. Text that paired episodes share is on it once. */
export async function labelSheet(
  context: Context,
  sweep: SweepRow,
  { size, seed }: { size: number; seed: number },
): Promise<TablePage & { instructions: Record<string, string> }> {
  const { answers } = labellingOf(studyOf(context, sweep));
  let sample = new Map<string, Task>();
  const trim = (): void => {
    sample = new Map([...sample].sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, size));
  };

  for await (const task of tasksOf(context, sweep)) {
    const rank = digest([seed, task.shown]);
    if (!sample.has(rank)) sample.set(rank, task);
    if (sample.size > 2 * size) trim();
  }
  trim();

  const blanks = Object.fromEntries(Object.keys(answers).map((name) => [name, null]));
  const rows = [...sample.values()].map(({ id, shown }) => ({ id, ...shown, ...blanks }));
  if (rows.length === 0)
    throw new InputError(`sweep "${sweep.name}" has no finished episode to label yet`);

  const names = [...new Set(rows.flatMap(Object.keys))];
  const columns = Object.fromEntries(names.map((name) => [name, 'text' as const]));
  return { columns, rows, next: null, instructions: answers };
}

/** Also takes them into the tables, so that a report made straight afterwards has them. */
async function append(
  context: Context,
  sweep: SweepRow,
  added: Map<number, Fact[]>,
): Promise<void> {
  const deliveries = await context.db.transaction(async (sql) => {
    await lockName(sql, sweep.name);
    const heads = await episodesById(sql, [...added.keys()]);
    const parts = heads.map((head) => ({ ...head, facts: added.get(head.id) ?? [] }));

    const appends = parts.map(({ id, seq, facts }) => ({
      stream: id,
      after: seq,
      facts,
      round: null,
      done: false,
    }));
    await appendToEpisodes(sql, sweep.id, appends);
    return parts.map(({ episode, seq, facts }) => ({
      subject: episode,
      seq: seq + facts.length,
      facts,
    }));
  });

  await applyEvents(context, sweep, deliveries);
}

/** Appends one person's labels to the episodes concerned: all of them, or none. */
export async function addLabels(
  context: Context,
  sweep: SweepRow,
  sheet: FilledSheet,
): Promise<{ labels: number; blank: number }> {
  const study = studyOf(context, sweep);
  const labelling = labellingOf(study);
  const names = Object.keys(labelling.answers);
  const problems: Problem[] = [];

  const filled = new Map<string, { line: number; answers: Record<string, string> }>();
  for (const { line, values } of sheet.rows) {
    const answers = Object.fromEntries(names.map((name) => [name, values[name]?.trim() ?? '']));
    const id = values.id?.trim().toLowerCase() ?? '';
    if (Object.values(answers).every((answer) => answer === '')) continue;

    if (filled.has(id)) problems.push({ line, message: `the id "${id}" is on the sheet twice` });
    filled.set(id, { line, answers });
  }
  if (filled.size === 0) problems.push({ message: `no row has a label in ${names.join(' or ')}` });

  const tasks = new Map<string, Task>();
  for await (const task of tasksOf(context, sweep))
    if (filled.has(task.id)) tasks.set(task.id, task);

  const added = new Map<number, Fact[]>();
  const byShown = new Map<string, Record<string, string>>();
  for (const [id, { line, answers }] of filled) {
    const task = tasks.get(id);
    try {
      if (!task) throw new InputError(`sweep "${sweep.name}" has no reply with the id "${id}"`);
      labelling.fact(task.key, answers, sheet.by);
      byShown.set(digest(task.shown), answers);
    } catch (error) {
      problems.push({ line, message: messageOf(error) });
    }
  }
  if (problems.length > 0) {
    throw new InputError(
      problems.slice(0, 20).map((problem) => ({ ...problem, file: sheet.file })),
    );
  }

  // A label holds for its text in every episode that shares it.
  for await (const { head, key, shown } of tasksOf(context, sweep)) {
    const answers = byShown.get(digest(shown));
    if (!answers) continue;
    const fact = study.facts.parse(labelling.fact(key, answers, sheet.by));
    added.set(head.id, [...(added.get(head.id) ?? []), fact]);
  }

  await append(context, sweep, added);
  return { labels: filled.size, blank: sheet.rows.length - filled.size };
}
