import { openSpool } from '../../adapters/files/spool.js';
import { appendToEpisodes } from '../../adapters/postgres/commits.js';
import { episodesByName } from '../../adapters/postgres/episodes.js';
import { insertPassages } from '../../adapters/postgres/passages.js';
import { PAGE_BYTES } from '../../adapters/postgres/read-page.js';
import { insertReplies, type StoredReply } from '../../adapters/postgres/replies.js';
import { appendToSweep } from '../../adapters/postgres/sweep-stream.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Passage } from '../../core/calls/passages.js';
import { SWEEP_SUBJECT } from '../../core/events/event.js';
import { InputError } from '../../core/input/errors.js';
import { scoreSweepName } from '../../core/score/score.js';
import { studyOf, sweepNamed, type Context } from '../context.js';
import { lackOfRoom } from '../room.js';
import { createWhole } from '../sweeps/create-whole.js';
import { catchUp } from '../tables/catch-up.js';
import { ensureTables } from '../tables/rebuild.js';
import { checkPart } from './check.js';
import type { ArchivedCommit } from './format.js';
import { damaged, partsOf, sweepFactsIn, type Part } from './read.js';

/** In the log and the tables, the gallery's and the studies' archives take 1 to 1.5 times their text. */
const STORED_PER_BYTE = 1.5;
/** An episode takes this even if it has not started. */
const EPISODE_BYTES = 300;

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

async function load(context: Context, sweep: number, { records }: Part): Promise<void> {
  const { db } = context;
  const replies: StoredReply[] = [];
  const passages: Passage[] = [];
  const rounds = new Map<string, ArchivedCommit>();
  let held = 0;

  async function store(): Promise<void> {
    await insertPassages(db, sweep, passages.splice(0));
    if (replies.length > 0) await insertReplies(db, sweep, replies.splice(0));
    await appendRounds(context, sweep, rounds);
    held = 0;
  }

  for await (const { record, size } of records) {
    if (held >= PAGE_BYTES) await store();
    held += size;

    if (record.record === 'reply') {
      replies.push(record);
    } else if (record.record === 'passage') {
      passages.push(record);
    } else if (record.subject === SWEEP_SUBJECT) {
      await store();
      const facts = sweepFactsIn(record);
      await db.transaction((sql) => appendToSweep(sql, sweep, facts, record.time));
    } else {
      if (rounds.has(record.subject)) await appendRounds(context, sweep, rounds);
      rounds.set(record.subject, record);
    }
  }
  await store();
}

function taken(name: string): InputError {
  return new InputError(
    `there already is a sweep "${name}"; import with --name, or remove that one`,
  );
}

/** Reads the whole archive, and stores nothing. Returns the name that its sweep is to have. */
async function check(
  context: Context,
  bytes: AsyncIterable<Buffer>,
  rename: string | undefined,
): Promise<string> {
  let name = rename;
  let stored = 0;

  async function expectRoom(more: number): Promise<void> {
    const lack = await lackOfRoom(context, (stored += more));
    if (lack) {
      throw new InputError(
        `the disk is too full: what has been read of the archive ${lack}. Nothing was imported; make room, or set MURMUR_HOME to another disk`,
      );
    }
  }

  async function* weighed(): AsyncGenerator<Buffer> {
    for await (const chunk of bytes) {
      await expectRoom(STORED_PER_BYTE * chunk.length);
      yield chunk;
    }
  }

  for await (const part of partsOf(weighed())) {
    name ??= part.header.name;
    if (await findSweep(context.db, 'name', name)) throw taken(name);
    await expectRoom(EPISODE_BYTES * (await checkPart(context, part)));
  }
  return name ?? '';
}

/** Takes in an archive, whole or not at all. It does not start it. */
export async function importArchive(
  context: Context,
  bytes: AsyncIterable<Buffer>,
  rename: string | undefined,
): Promise<SweepRow> {
  const spool = await openSpool();

  try {
    const name = await check(context, spool.record(bytes), rename);
    const names: string[] = [];

    await createWhole(context, name, taken(name), async (create) => {
      for await (const part of partsOf(spool.replay())) {
        const { study, version } = part.header;
        const as = part.score ? scoreSweepName(name, part.score) : name;
        names.push(as);

        await ensureTables(context, studyOf(context, { study }));
        await load(
          context,
          await create({ name: as, study, version, scored: part.score && name }),
          part,
        );
      }
    });

    for (const part of names) await catchUp(context, (await sweepNamed(context, part)).creation);
    return await sweepNamed(context, name);
  } finally {
    await spool.close();
  }
}
