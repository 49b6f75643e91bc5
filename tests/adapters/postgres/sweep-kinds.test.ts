import { PGlite } from '@electric-sql/pglite';
import { createLog } from '../../../adapters/postgres/migrations/001-log.js';
import { noteSweepKinds } from '../../../adapters/postgres/migrations/006-sweep-kinds.js';

test('stored sweeps get their kind, parent and primary test, whatever text their first events hold', async () => {
  const primary = { measure: 'm', axis: 'a' };
  const texts = {
    type: 'item.added',
    texts: ['C:\\lib\\udf', 'D:\\udfs\\a.py', '\\u0000', '\0', '\ud800'],
  };
  const stored = [
    ['plain', 'protocol', [{ type: 'sweep.defined', primary, stop: { at: [2] } }, texts]],
    [
      'fork',
      'protocol',
      [{ type: 'sweep.defined' }, { type: 'sweep.forked', parent: 'plain' }, texts],
    ],
    ['plain.kind', 'murmur-score', [{ type: 'sweep.defined' }]],
  ];

  const db = new PGlite();
  await db.exec(`create schema murmur; ${createLog}`);
  for (const [name, study, facts] of stored) {
    await db.query(
      `with s as (insert into murmur.sweeps (creation, name, study, version) values ($1, $1, $2, 1) returning id)
       insert into murmur.commits select id, 3, -id, 'sweep', 3, now(), $3 from s`,
      [name, study, JSON.stringify(facts)],
    );
  }
  await db.exec(noteSweepKinds);

  const { rows } = await db.query(
    'select kind, parent, primary_test, stops from murmur.sweeps order by id',
  );
  await db.close();
  expect(rows).toEqual([
    { kind: 'design', parent: null, primary_test: primary, stops: true },
    { kind: 'fork', parent: 'plain', primary_test: null, stops: false },
    { kind: 'score', parent: 'plain', primary_test: null, stops: false },
  ]);
});
