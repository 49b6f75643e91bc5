import { hash } from 'node:crypto';
import { listEpisodes, type ListedEpisode } from '../../adapters/postgres/episode-lists.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { replayEpisode } from '../../core/episode/replay.js';
import type { Fact } from '../../core/events/fact.js';
import { project } from '../../core/events/projection.js';
import { upcastFacts } from '../../core/events/upcast.js';
import { codeOf, InputError, messageOf } from '../../core/input/errors.js';
import { chunkedBy } from '../../core/values/chunked.js';
import { canonical } from '../../core/values/hash.js';
import { excerpt } from '../../core/values/text.js';
import type { Verification } from '../../core/views/checks.js';
import { sameStudy, settingOf, studyOf, type Context } from '../context.js';
import { ensureTables } from '../tables/rebuild.js';
import { labelledCells } from './cells.js';
import { shortEpisodes, storedEpisode, type StoredEpisode } from './stored-episodes.js';

/** A request takes so many episodes, or as few as have so many events. */
const PAGE = { episodes: 500, events: 5000 };
/** How many cells a resume replays an episode of. */
const SAMPLED_CELLS = 24;

/** The characters that are kept of a row, to name it if a table lacks it. */
const SHORT_ROW = 400;

type Reread = Awaited<ReturnType<typeof replayEpisode>>;

/** What is kept of a row that the log gives, whose text may be long. */
interface Expected {
  digest: string;
  start: string;
}

async function replay(
  context: Context,
  sweep: SweepRow,
  head: ListedEpisode,
  stored: StoredEpisode,
  withCode = false,
): Promise<Reread> {
  const setting = { study: sameStudy(context, sweep), ...(await settingOf(context, sweep, head)) };
  return replayEpisode(setting, stored.log(), { withCode });
}

/** An episode's facts up to its head, a page at a time. */
async function* factPages(head: ListedEpisode, stored: StoredEpisode): AsyncGenerator<Fact[]> {
  for await (const commits of stored.commits())
    yield commits.filter(({ seq }) => seq <= head.seq).flatMap(({ facts }) => facts);
}

/** Throws where an episode's rows are not what its events give. */
async function checkRows(
  context: Context,
  sweep: SweepRow,
  head: ListedEpisode,
  stored: StoredEpisode,
): Promise<void> {
  const study = sameStudy(context, sweep);
  const { episode } = await settingOf(context, sweep, head);
  const tables = new Map<string, Map<string, Expected>>();
  let { calls, questions, invalid } = head;

  for await (const facts of factPages(head, stored)) {
    const part = project(study, episode, upcastFacts(study, facts));
    calls -= part.calls;
    questions -= part.questions;
    invalid -= part.invalid;

    for (const [table, keyed] of part.rows) {
      const expected = tables.get(table) ?? new Map<string, Expected>();
      tables.set(table, expected);
      for (const [key, row] of keyed) {
        const text = canonical(row);
        // A slice would keep the whole text alive.
        const start = text.length > SHORT_ROW ? structuredClone(text.slice(0, SHORT_ROW)) : text;
        expected.set(key, { digest: hash('sha256', text), start });
      }
    }
  }
  if (calls !== 0 || questions !== 0 || invalid !== 0) {
    throw new Error('its counts in table episodes differ from the log; rebuild mends that');
  }

  for (const [table, expected] of tables) {
    const tabled = new Set<string>();
    for await (const rows of stored.rows(table))
      for (const { episode, ...row } of rows) tabled.add(hash('sha256', canonical(row)));

    const missing = [...expected.values()].find((row) => !tabled.has(row.digest));
    if (missing || tabled.size !== expected.size) {
      const how = missing ? `lacks ${excerpt(missing.start, 120)}` : 'has rows too many';
      throw new Error(`table ${table} ${how}; rebuild mends that`);
    }
  }
}

async function verifyEpisode(
  context: Context,
  sweep: SweepRow,
  head: ListedEpisode,
  stored: StoredEpisode,
  withCode: boolean,
): Promise<Reread> {
  let events = 0;
  for await (const facts of factPages(head, stored)) events += facts.length;
  if (events !== head.seq) throw new Error(`the log has ${events} of its ${head.seq} events`);

  const reread = await replay(context, sweep, head, stored, withCode);
  if (head.parked) throw new Error(`it is parked: ${head.parked}`);
  // The rows of an episode that is under way change while they are read.
  if (head.tabled && head.applied === head.seq) await checkRows(context, sweep, head, stored);
  return reread;
}

/** Replays the next episodes from their stored replies, and compares the log and the tables. */
export async function verifySweep(
  context: Context,
  sweep: SweepRow,
  after: string | undefined,
  withCode = false,
): Promise<Verification> {
  await ensureTables(context, sameStudy(context, sweep));
  const limit = PAGE.episodes;
  const listed = await listEpisodes(context.db, sweep.id, { after, only: 'started', limit });
  const [page = []] = chunkedBy(listed, PAGE.events, ({ seq }) => seq);
  const problems: Verification['problems'] = [];
  const reread: NonNullable<Verification['reread']> = [];

  // Damage that fails them all is met again, and named, when its episode is read alone.
  const short = await shortEpisodes(context, sweep, page).catch(() => undefined);

  for (const head of page) {
    const { episode } = head;
    const stored = short?.get(head.id) ?? storedEpisode(context, sweep, head);
    await verifyEpisode(context, sweep, head, stored, withCode).then(
      (rounds) => reread.push(...rounds.map((round) => ({ episode, ...round }))),
      (error: unknown) => problems.push({ episode, problem: messageOf(error) }),
    );
  }
  const hasMore = page.length < listed.length || listed.length === limit;
  const next = hasMore ? (page.at(-1)?.episode ?? null) : null;
  return { episodes: page.length, problems, ...(reread.length > 0 && { reread }), next };
}

export async function expectCode(context: Context, sweep: SweepRow, code: string): Promise<void> {
  const [cell] = (await context.definitionOf(sweep)).cells.values();
  const own = cell && studyOf(context, sweep).code?.digestOf(cell.params);
  if (!own) throw new InputError(`sweep "${sweep.name}" is not written in Python`);
  if (own !== code)
    throw new InputError(
      `this is not the code that sweep "${sweep.name}" began with, which its report shows`,
    );
}

/** Catches a study whose prompts or rules changed without a new version, by replaying a sample. */
export async function refuseChangedPrompts(context: Context, sweep: SweepRow): Promise<void> {
  const { cells } = await labelledCells(context, sweep);
  const stride = Math.ceil(cells.length / SAMPLED_CELLS);

  for (const { id: cell } of cells.filter((_, at) => at % stride === 0)) {
    const [head] = await listEpisodes(context.db, sweep.id, { cell, only: 'started', limit: 1 });
    if (!head) continue;

    const stored = storedEpisode(context, sweep, head);
    await replay(context, sweep, head, stored).catch((error: unknown) => {
      if (codeOf(error)) throw error;
      throw new InputError(
        `the prompts or rules of ${sweep.study} are not those that sweep "${sweep.name}" began with ` +
          `(episode ${head.episode}: ${messageOf(error)}). Restore them, or use a new name with "reuse: [${sweep.name}]"`,
      );
    });
  }
}
