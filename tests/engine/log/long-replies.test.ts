import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pino } from 'pino';
import { resetApplied } from '../../../adapters/postgres/applied.js';
import { commitsAfter } from '../../../adapters/postgres/commits.js';
import { deleteMetricRows } from '../../../adapters/postgres/metric-schema.js';
import { openPglite } from '../../../adapters/postgres/pglite.js';
import { PAGE_BYTES } from '../../../adapters/postgres/read-page.js';
import { createContext, sweepNamed } from '../../../engine/context.js';
import { relayOnce } from '../../../engine/relay.js';
import { applyEvents } from '../../../engine/tables/apply.js';
import { createApi } from '../../../services/api/app.js';
import { connect } from '../../../services/client/connect.js';
import { readTable } from '../../../services/client/read-table.js';
import { watchSweep } from '../../../services/client/run-sweep.js';
import { loadConfig } from '../../../services/setup/config.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startModelServer } from '../../support/model-server.js';
import { collect } from '../../support/murmur.js';

const [ROUNDS, AGENTS, REPLY] = [8, 2, 250_000];
const CALLS = ROUNDS * AGENTS;
/** A page ends with the row that fills it, and a round's events hold each reply twice. */
const MOST = PAGE_BYTES + 4.1 * REPLY;

let folder, server, db, app, api, context;
/** The most text that any one query took or gave. */
let largest = 0;

function metered(sql) {
  return {
    ...sql,
    transaction: (work) => sql.transaction((inner) => work(metered(inner))),
    async query(text, params) {
      const rows = await sql.query(text, params);
      const values = [params ?? [], rows.flatMap(Object.values)];
      const sizes = values.map((all) => all.reduce((sum, it) => sum + (it?.length ?? 0), 0));
      // A packed commit counts as the text that it becomes.
      const unpacked = rows.reduce((sum, { packed, bytes }) => sum + (packed ? bytes : 0), 0);
      largest = Math.max(largest, unpacked, ...sizes);
      return rows;
    },
  };
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'murmur-long-'));
  await copyEmptyDatabase(join(folder, 'postgres'));
  server = await startModelServer();
  server.script.chat = ({ seed }) => `<think>${'x'.repeat(REPLY)}</think>{"action": ${seed % 20}}`;

  const env = { MURMUR_HOME: folder, OPENAI_BASE_URL: server.openaiUrl };
  const params = { model: 'openai/small', agents: AGENTS, rounds: ROUNDS };
  const embedded = await connect(env);
  const sweep = { name: 'long', study: 'network-games', params };
  await watchSweep(embedded, await embedded.submit({ sweep })).finally(embedded.close);

  db = await openPglite(join(folder, 'postgres'));
  context = createContext(await loadConfig(env), metered(db), pino({ level: 'silent' }));
  const runner = { publishes: false, start: async () => {}, isRunning: async () => false };
  app = await createApi({ context, runner, tokens: {}, unset: [], checkServices: async () => [] });
  api = await connect({ MURMUR_URL: await app.listen({ host: '127.0.0.1', port: 0 }) });
});
afterAll(async () => {
  await Promise.all([api.close(), app.close(), server.stop()]);
  await db.close();
  await rm(folder, { recursive: true });
});

const callsOf = (sweep) => collect(readTable(api, sweep, 'calls'));
const isSound = async (sweep) => expect((await api.verify(sweep)).problems).toEqual([]);
const repliesIn = (events) => events.filter(({ type }) => type === 'murmur.model.replied.v1');

test.each(
  Object.entries({
    async 'a table'() {
      const keys = (await callsOf('long')).map(({ round, agent }) => AGENTS * (round - 1) + agent);
      expect(keys).toEqual([...Array(CALLS).keys()]);
    },

    async 'the events'() {
      expect(repliesIn(await collect(api.events('long')))).toHaveLength(CALLS);
    },

    async 'the relay'() {
      const published = [];
      while (await relayOnce(context.db, async (events) => void published.push(...events)));
      expect(repliesIn(published)).toHaveLength(CALLS);
    },

    async 'a projector that missed all but the last round, and gets that twice'() {
      const sweep = await sweepNamed(context, 'long');
      await deleteMetricRows(db, sweep);
      await resetApplied(db, sweep.id);

      const { rows: last } = await commitsAfter(db, sweep.id, sweep.position - 1, 1);
      await applyEvents(context, sweep, last);
      await applyEvents(context, sweep, last);
      expect(await collect(readTable(api, 'long', 'episodes'))).toMatchObject([
        { status: 'completed', calls: CALLS },
      ]);
    },

    async 'rebuild and verify'() {
      await api.rebuild('long');
      await isSound('long');
    },

    async 'a report'() {
      expect((await api.report('long')).methods.questions).toBe(CALLS);
    },

    async 'archive and import'() {
      const archive = await buffer(await api.archive('long'));
      await api.import(() => Readable.from([archive]), 'copy');
      expect(await callsOf('copy')).toEqual(await callsOf('long'));
    },

    async 'a fork'() {
      await api.fork('long', { name: 'fork', round: 7, branches: 1, set: { links: 2 } });
      await api.rebuild('fork');
      expect(await callsOf('fork')).toHaveLength(2 * 6 * AGENTS);
      await isSound('fork');
    },
  }),
)('%s: no query holds much more than a page, however long the replies', async (_, read) => {
  largest = 0;
  await read();
  expect(largest).toBeGreaterThan(PAGE_BYTES / 2);
  expect(largest).toBeLessThan(MOST);
});

test.each([
  [
    'tables/actions?compact=true',
    'compact: unknown key; choose from after, limit, prompts, options',
  ],
  ['archive?failure=line', 'failure: unknown key; leave it out'],
  ['tables/actions?prompts=true', 'prompts are in the table "calls", not in "actions"'],
])('the query %s is refused, and not ignored', async (path, error) => {
  const answer = await app.inject(`/v1/sweeps/fork/${path}`);
  expect([answer.statusCode, answer.json().error]).toEqual([400, error]);
});

test.each([
  [`update murmur.commits set facts = 'x', packed = null where position = $1`, /not valid JSON/],
  ['delete from murmur.commits where position = $1', /its log lacks events after position/],
])('the archive of a damaged log names the cause: %s', async (damage, cause) => {
  const { id, position } = await sweepNamed(context, 'copy');
  await db.query(`${damage} and sweep = $2`, [position, id]);

  const { message } = await buffer(await api.archive('copy')).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).toContain('sweep "copy" cannot be archived');
});

test('a plain download of such an archive fails too, and does not end as if it were whole', async () => {
  const answer = await fetch(`${app.listeningOrigin}/v1/sweeps/copy/archive`);

  expect(answer.status).toBe(200);
  await expect(answer.text()).rejects.toThrow('terminated');
});

test('JSON of millions of empty objects is refused before it is parsed', async () => {
  const crowd = `[${'{},'.repeat(6_000_000)}{}]`;
  const refusal = 'more than 6 million objects, lists and keys';
  await expect(api.import(() => Readable.from([`${crowd}\n`]))).rejects.toThrow(refusal);

  const headers = { 'content-type': 'application/json' };
  const answer = await app.inject({ method: 'POST', url: '/v1/plans', headers, body: crowd });
  expect([answer.statusCode, answer.json().error]).toEqual([400, `the request has ${refusal}`]);
});
