import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { openPglite } from '../../../adapters/postgres/pglite.js';
import { messageOf } from '../../../core/input/errors.js';
import { digest } from '../../../core/values/hash.js';
import { pack } from '../../../core/values/pack.js';
import { episodeText } from '../../../services/cli/print/episode.js';
import { connect } from '../../../services/client/connect.js';
import { readTable } from '../../../services/client/read-table.js';
import { runFork } from '../../../services/client/run-fork.js';
import { watchSweep } from '../../../services/client/run-sweep.js';
import { scoreSweep } from '../../../services/client/score-sweep.js';
import { MOST_PROMPTED } from '../../../studies/protocol/limits.js';
import { startModelServer, validReply } from '../../support/model-server.js';
import { collect, workspace } from '../../support/murmur.js';
import { speech, talk } from '../../support/speech.js';
import { configFor } from '../../support/sweeps.js';

const [AGENTS, ROUNDS] = [30, 3];
const REPLY_BYTES = AGENTS * ROUNDS * 2000;
const COMMIT =
  '{"record":"commit","subject":"a","seq":1,"time":"2026-01-01T00:00:00Z","facts":[{"type":"a"}]}';
const PASSAGE = { record: 'passage', corpus: randomUUID(), start: 0, text: 'a' };

let server, space, api;
/** By seed, what the server was sent for the sweep `talk`. */
let sent: Map<number, { content: string }[]>;

async function run(name: string, protocol: object, seeds = 1) {
  const sweep = { name, seeds, params: { model: 'gpu/small' }, protocol };
  expect((await watchSweep(api, await api.submit({ sweep }))).state).toBe('complete');
}

/** With the folder's database to itself. */
async function sql(...statements: string[]) {
  await api.close();
  const db = await openPglite(join(space.folder, 'home/postgres'));
  const results = [];
  for (const statement of statements) results.push(await db.query(statement));
  await db.close();
  api = await connect(space.env);
  return results;
}

beforeAll(async () => {
  const chat = (asked) => (asked.schema ? validReply(asked, 1) : speech(asked.seed));
  server = await startModelServer({ chat });
  space = await workspace(configFor(server));
  await space.prepareFolder();
  api = await connect(space.env);

  await run('talk', talk(AGENTS, ROUNDS));
  sent = new Map(server.asked.map(({ seed, messages }) => [seed, messages]));
});
afterAll(async () => {
  await api.close();
  await Promise.all([space.close(), server.stop()]);
});

async function expectPromptsAsSent(sweep: string) {
  const { pages } = await api.table(sweep, 'calls', {}, { prompts: true });
  const calls = (await collect(pages)).flat();
  const stored = calls.map(({ messages }) => digest(JSON.parse(messages))).sort();
  const expected = [...sent.values()].map((messages) => digest(messages)).sort();

  expect(stored).toHaveLength(AGENTS * ROUNDS);
  expect(stored).toEqual(expected);
  expect((await api.verify(sweep)).problems).toEqual([]);
}

const packedCommit = (bytes: number) =>
  pack(Buffer.alloc(bytes, ' ').fill(COMMIT, 0, COMMIT.length));

/** An archive that ends with its second line. */
function importPacked(packed: Buffer) {
  const lines = [
    { murmur_archive: 2, name: 'bad', study: 'protocol', version: 1 },
    { record: 'packed', brotli: packed.toString('base64') },
  ];
  return api.import(() => Readable.from(lines.map((line) => `${JSON.stringify(line)}\n`)));
}

describe('where all speak to all', () => {
  test('every prompt comes back as it was sent', () => expectPromptsAsSent('talk'));

  test('each event has its whole prompt', async () => {
    const events = await collect(api.events('talk'));
    const acted = events.filter(({ type }) => type === 'murmur.agent.acted.v1');
    const prompts = [...sent.values()].map((messages) => messages.at(-1).content);

    expect(acted.map(({ data }) => data.prompt).sort()).toEqual(prompts.sort());
  });

  test('show prints each speech once', async () => {
    const [{ episode }] = (await api.episodes('talk')).episodes;
    const text = episodeText(await api.episode('talk', episode));

    expect([...sent.keys()].map((seed) => text.split(speech(seed)).length - 1)).toEqual(
      Array(AGENTS * ROUNDS).fill(1),
    );
    expect(text).toContain('Round 3. Speak.');
    expect(text.length).toBeLessThan(1.3 * REPLY_BYTES);
  });

  test('an import has the prompts without the sweep that it was made of', async () => {
    const archive = await buffer(await api.archive('talk'));
    expect(archive.length / REPLY_BYTES).toBeLessThan(10);

    await api.import(() => Readable.from([archive]), 'copy');
    await runFork(api, 'talk', {
      name: 'fork',
      round: 3,
      branches: 1,
      set: { model: 'gpu/large' },
    });
    await api.remove('talk');

    await expectPromptsAsSent('copy');
  });

  test.each([
    ['is no Brotli', () => Buffer.from('{}')],
    ['holds more than a round may', () => packedCommit(2 ** 28 + 1)],
    ["holds the sweep's own events", () => pack(Buffer.from(COMMIT.replace('"a"', '"sweep"')))],
    ['holds a passage', () => pack(Buffer.from(JSON.stringify(PASSAGE)))],
  ])('a packed line that %s is refused', async (_, packed) => {
    await expect(importPacked(packed())).rejects.toThrow('line 2 cannot be read');
  });

  test('a packed line is read if it holds 60 million characters of three bytes', async () => {
    await expect(importPacked(packedCommit(3 * MOST_PROMPTED))).rejects.toThrow('it is cut short');
  });

  test('a fork has its prompts without its parent', async () => {
    expect(await api.verify('fork')).toMatchObject({ episodes: 2, problems: [] });
  });
});

test('a transcript of 10 agents × 26 rounds is scored', async () => {
  const protocol = talk(10, 26, '[]', 'none');
  await run('long', protocol);
  await scoreSweep(api, 'long', { name: 'kind', ask: 'Were they kind?', judge: 'gpu/judge' });

  expect(server.asked.at(-1).messages.at(-1).content.length).toBeGreaterThan(260 * 2000);
  expect(await collect(readTable(api, 'long.kind', 'verdicts'))).toHaveLength(1);
});

describe('in the database', () => {
  const of = (sweep: string) => `sweep = (select id from murmur.sweeps where name = '${sweep}')`;
  const size = (table: string, columns: string, where: string) =>
    `(select sum(200 + ${columns.replace(/\w+/g, 'coalesce(pg_column_size($&), 0)')}) from ${table} where ${where})`;
  const bytesOf = (sweep: string) =>
    `select (${[
      size('murmur.commits', 'facts + packed', of(sweep)),
      size('murmur.replies', 'suffix + spans + reply', of(sweep)),
      size('murmur.passages', 'text', of(sweep)),
      size('protocol.calls', 'reply', `sweep = '${sweep}'`),
      size('protocol.turns', 'value + heard_by', `sweep = '${sweep}'`),
    ].join(' + ')})::float8 as bytes`;
  let copy, fork, orphans, damaged;

  beforeAll(async () => {
    await run('short', talk(1, 1), 4);
    [[copy], [fork], orphans, [damaged]] = await sql(
      bytesOf('copy'),
      bytesOf('fork'),
      'select from murmur.passages where sweep not in (select id from murmur.sweeps)',
      `update murmur.commits set facts = 'x' where ${of('short')}
       and position = (select max(position) from murmur.commits where ${of('short')}) returning subject`,
      `delete from murmur.passages where ${of('copy')} and start = 0`,
    );
  });

  test('a byte of replies takes at most ten, in a fork too', () => {
    expect(copy.bytes / REPLY_BYTES).toBeLessThan(10);
    expect(fork.bytes / (2 * REPLY_BYTES)).toBeLessThan(10);
  });

  test('a removed sweep leaves no passage', () => expect(orphans).toEqual([]));

  test('verify finds a lost passage', async () => {
    expect((await api.verify('copy')).problems).toMatchObject([
      { problem: expect.stringContaining('the log lacks a passage') },
    ]);
  });

  test('verify names the one damaged episode among short ones', async () => {
    expect(await api.verify('short')).toMatchObject({
      episodes: 4,
      problems: [{ episode: damaged.subject }],
    });
  });
});

test('the last release, which knows no passages, stores replies but can neither archive nor fork', async () => {
  await api.close();
  const db = await openPglite(join(space.folder, 'home/postgres'));
  const faultOf = (statement: string) => db.query(statement).then(() => null, messageOf);

  // As its worker, its archive and its fork begin.
  const faults = [
    await faultOf(`insert into murmur.replies (sweep, hash, model, seed, base, kept, suffix, reply,
      reused, replica, milliseconds) values (0, 'h', 'm', 1, null, 0, '', '{}', false, null, 1)`),
    await faultOf('select suffix from murmur.replies where sweep = 1 and time <= now()'),
    await faultOf(
      `insert into murmur.sweeps (creation, name, study, version) values ('c', 'f', 's', 1)`,
    ),
  ];
  await db.close();
  api = await connect(space.env);

  expect(faults).toEqual([
    null,
    expect.stringContaining('"time"'),
    expect.stringContaining('"kind"'),
  ]);
});
