import { appendToEpisodes } from '../../adapters/postgres/commits.js';
import { episodesByName } from '../../adapters/postgres/episodes.js';
import { PAGE_BYTES } from '../../adapters/postgres/read-page.js';
import { insertReplies, type StoredReply } from '../../adapters/postgres/replies.js';
import { appendToSweep } from '../../adapters/postgres/sweep-stream.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { InputError } from '../../core/errors.js';
import { SWEEP_SUBJECT } from '../../core/event.js';
import { scoreSweepName, splitStoredName } from '../../core/score.js';
import { sweepFacts } from '../../core/sweep/facts.js';
import { studyOf, sweepNamed, type Context } from '../context.js';
import { createWhole } from '../sweeps/create-whole.js';
import { catchUp } from '../tables/catch-up.js';
import { ensureTables } from '../tables/rebuild.js';
import type { ArchivedCommit } from './format.js';
import { damaged, linesOf, openArchive, parsed } from './read.js';

/** Appends commits of different episodes, as the rounds that made them once did. */
async function appendRounds(
  { db }: Context,
  sweep: number,
  commits: Map<string, ArchivedCommit>,
): Promise<void> {
  if (commits.size === 0) return;
  const heads = new Map(
    (await episodesByName(db, sweep, [...commits.keys()])).map((head) => [head.episode, head]),
  );

  const appends = [...commits.values()].map(({ subject, seq, time, facts }) => {
    const head = heads.get(subject);
    if (!head) throw damaged(`episode ${subject} is not part of its sweep`);

    const round = head.status === 'completed' ? null : head.round + 1;
    const done = facts.some(({ type }) => type === 'episode.completed');
    return { stream: head.id, after: seq - facts.length, facts, round, done, time };
  });

  if ((await appendToEpisodes(db, sweep, appends)).includes(false))
    throw damaged('an episode has a gap');
  commits.clear();
}

async function load(
  context: Context,
  sweep: number,
  { records }: Awaited<ReturnType<typeof openArchive>>,
): Promise<void> {
  const { db } = context;
  const replies: StoredReply[] = [];
  const rounds = new Map<string, ArchivedCommit>();
  let held = 0;

  async function store(): Promise<void> {
    if (replies.length > 0) await insertReplies(db, sweep, replies.splice(0));
    await appendRounds(context, sweep, rounds);
    held = 0;
  }

  for await (const { record, size } of records) {
    if (held >= PAGE_BYTES) await store();
    held += size;

    if (record.record === 'reply') {
      replies.push(record);
    } else if (record.subject === SWEEP_SUBJECT) {
      await store();
      const facts = parsed(sweepFacts.array(), record.facts);
      if (!facts) throw damaged("it holds an unknown event of the sweep's own");
      await db.transaction((sql) => appendToSweep(sql, sweep, facts, record.time));
    } else {
      if (rounds.has(record.subject)) await appendRounds(context, sweep, rounds);
      rounds.set(record.subject, record);
    }
  }
  await store();
}

/** Takes in an archive, whole or not at all. It does not start it. */
export async function importArchive(
  context: Context,
  bytes: AsyncIterable<Buffer>,
  rename: string | undefined,
): Promise<SweepRow> {
  const lines = linesOf(bytes);
  const archive = await openArchive(lines);
  const name = rename ?? archive.header.name;
  if (splitStoredName(archive.header.name).score) throw damaged('it has a score without its sweep');

  const taken = new InputError(
    `there already is a sweep "${name}"; import with --name, or remove that one`,
  );
  const { scores = [] } = archive.header;

  await createWhole(context, name, taken, async (create) => {
    async function take(part: typeof archive, as: string): Promise<void> {
      const { study, version } = part.header;
      await ensureTables(context, studyOf(context, { study }));
      await load(context, await create({ name: as, study, version }), part);
    }

    await take(archive, name);
    for (const score of scores) {
      const part = await openArchive(lines).catch((error: unknown) => {
        throw error instanceof InputError ? damaged(`it lacks the score ${score}`) : error;
      });
      await take(part, scoreSweepName(name, score));
    }
  }).finally(() => lines.return(undefined));

  for (const part of [name, ...scores.map((score) => scoreSweepName(name, score))])
    await catchUp(context, (await sweepNamed(context, part)).creation);
  return sweepNamed(context, name);
}
