import { max, rollup } from 'd3-array';
import { corporaOf, type Passage, type Quoter } from '../../core/calls/passages.js';
import type { PromptDelta } from '../../core/calls/prompt-delta.js';
import { chunkedBy } from '../../core/values/chunked.js';
import type { Sql } from './database.js';
import { PAGE_BYTES, readPage } from './read-page.js';

/** The sweep cannot be removed meanwhile, which would leave these rows behind. */
export async function insertPassages(sql: Sql, sweep: number, passages: Passage[]): Promise<void> {
  for (const chunk of chunkedBy(passages, PAGE_BYTES, ({ text }) => text.length)) {
    await sql.query(
      `insert into murmur.passages (sweep, corpus, start, text)
       select $1, * from jsonb_to_recordset($2::text::jsonb) as p(corpus uuid, start integer, text text)
       where exists (select from murmur.sweeps where id = $1 for key share)
       order by corpus, start
       on conflict do nothing`,
      [sweep, JSON.stringify(chunk)],
    );
  }
}

/** Call it before storing the replies whose prompts these have quoted. */
export async function savePassages(sql: Sql, sweep: number, quoters: Quoter[]): Promise<void> {
  const saving = [...new Set(quoters)].map(({ unsaved }) => ({ unsaved, now: [...unsaved] }));
  await insertPassages(
    sql,
    sweep,
    saving.flatMap(({ now }) => now),
  );
  for (const { unsaved, now } of saving) for (const passage of now) unsaved.delete(passage);
}

/** The corpora of these prompts, as far as they quote them. */
export async function readCorpora(
  sql: Sql,
  sweep: number,
  deltas: PromptDelta[],
): Promise<Map<string, string>> {
  const ends = rollup(
    deltas.filter(({ corpus }) => corpus),
    (same) => max(same, ({ spans }) => max(spans ?? [], ([, end]) => end)),
    ({ corpus }) => corpus,
  );
  if (ends.size === 0) return new Map();

  const passages = await sql.query<Passage>(
    `select p.* from unnest($2::uuid[], $3::integer[]) as wanted(corpus, reach), lateral (
       select corpus, start, text from murmur.passages
       where sweep = $1 and corpus = wanted.corpus and start < wanted.reach offset 0) p
     order by p.start`,
    [sweep, [...ends.keys()], [...ends.values()]],
  );
  return corporaOf(passages);
}

export async function* allPassages(sql: Sql, sweep: number): AsyncGenerator<Passage[]> {
  for (let after = { corpus: '00000000-0000-0000-0000-000000000000', start: -1 }; ;) {
    const { rows } = await readPage<Passage>(sql, {
      columns: 'corpus, start, text',
      from: 'murmur.passages where sweep = $1 and (corpus, start) > ($2, $3)',
      params: [sweep, after.corpus, after.start],
      order: 'sweep, corpus, start',
      limit: 2000,
      texts: ['text'],
    });
    const last = rows.at(-1);
    if (!last) return;

    yield rows;
    after = last;
  }
}
