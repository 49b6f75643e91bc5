import { PassThrough, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { TABLE_FORMATS, writeTable } from '../../../adapters/files/write-table.js';

const columns = { name: 'text', round: 'integer', payoff: 'number', valid: 'boolean' };
const rows = [
  { name: 'a, "b"\nc', round: -1, payoff: -0.25, valid: true },
  { name: '', round: 2 ** 40, payoff: 1e-9, valid: false },
  { name: null, round: null, payoff: null, valid: null },
];

async function written(table, format) {
  const out = new PassThrough();
  const bytes = buffer(out);
  await writeTable(table, format, out);
  expect(out.writableEnded).toBe(false);
  out.end();
  return bytes;
}

const text = async (table, format) => String(await written(table, format));
const parquetFile = async (table) => new Uint8Array(await written(table, 'parquet')).buffer;

test('CSV keeps negative numbers, and tells empty text from a missing value', async () => {
  expect(await text({ columns, pages: [rows] }, 'csv')).toBe(
    'name,round,payoff,valid\n"a, ""b""\nc",-1,-0.25,true\n"",1099511627776,1e-9,false\n,,,\n',
  );
});

test('a missing value in the only column is not a blank line, which readers skip', async () => {
  expect(await text({ columns: { a: 'number' }, pages: [[{ a: null }]] }, 'csv')).toBe('a\n""\n');
});

test.each(['=1+1', '+A1', '-2+3', '@SUM(A1)', '\t=1', '\r=1', '  =1', '＝1', '-1\n=2'])(
  'CSV turns the formula %j into text, in a cell and in the header',
  async (formula) => {
    const table = { columns: { [formula]: 'text' }, pages: [[{ [formula]: formula }]] };
    expect(parse(await text(table, 'csv'))).toEqual([[`'${formula}`], [`'${formula}`]]);
  },
);

test('CSV leaves a negative number in a text column as it is', async () => {
  expect(await text({ columns: { a: 'text' }, pages: [[{ a: '-3' }]] }, 'csv')).toBe('a\n-3\n');
});

test('any text comes back from CSV in its own cell, and never as a formula', async () => {
  const unit = fc.constantFrom(...'=+-@\'",;\t\r\n 1aé😀');
  const property = fc.asyncProperty(fc.string({ unit }), async (value) => {
    const table = { columns: { a: 'text', b: 'integer' }, pages: [[{ a: value, b: -7 }]] };
    const [, [cell, ...rest], ...more] = parse(await text(table, 'csv'));

    expect([rest, more]).toEqual([['-7'], []]);
    expect([value, `'${value}`]).toContain(cell);
    if (/^\s*[=+\-@]/.test(cell)) expect(Number(cell)).not.toBeNaN();
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any rows are written as csv-stringify and JSON.stringify write them', async () => {
  // Few values make rows repeat the one above. No text starts a formula, which has its own test.
  const unit = fc.constantFrom(...'a1é𝄞 ,;"\'\\\t\r\n\0\u2028');
  const value = fc.oneof(
    fc.constantFrom(null, '', '1', 1, 'true', true, false),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.string({ unit, maxLength: 4 }).filter((it) => !/^[\t\r\n]/.test(it)),
  );
  const property = fc.asyncProperty(fc.array(fc.record({ a: value, b: value })), async (made) => {
    const table = { columns: { a: 'text', b: 'text' }, pages: [made.slice(0, 2), made.slice(2)] };
    const settings = { header: true, columns: ['a', 'b'], cast: { boolean: String } };

    expect(await text(table, 'csv')).toBe(
      stringify(made, { ...settings, quoted_match: /^\s*$|[\r\t;]/ }),
    );
    expect(await text(table, 'jsonl')).toBe(made.map((row) => `${JSON.stringify(row)}\n`).join(''));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('JSON Lines holds exactly the declared columns, with text unchanged', async () => {
  const pages = [[{ extra: 1, name: '=1', round: 2 }], []];
  expect(await text({ columns, pages }, 'jsonl')).toBe(
    '{"name":"=1","round":2,"payoff":null,"valid":null}\n',
  );
});

test('Parquet keeps types and missing values', async () => {
  const file = await parquetFile({ columns, pages: [rows.slice(0, 1), [], rows.slice(1)] });
  expect(await parquetReadObjects({ file })).toEqual([
    { ...rows[0], round: -1n },
    { ...rows[1], round: 2n ** 40n },
    rows[2],
  ]);
});

test('an empty table still names its columns', async () => {
  const { schema, num_rows } = parquetMetadata(await parquetFile({ columns, pages: [] }));

  expect([num_rows, ...schema.slice(1).map(({ name }) => name)]).toEqual([
    0n,
    ...Object.keys(columns),
  ]);
  expect(await text({ columns, pages: [] }, 'csv')).toBe('name,round,payoff,valid\n');
});

test('long Parquet tables are cut into row groups that read back whole', async () => {
  const long = Array.from({ length: 50 }, (_, at) => ({ name: `${at}`.padEnd(100_000, '.') }));
  const file = await parquetFile({ columns: { name: 'text' }, pages: [long] });

  expect(parquetMetadata(file).row_groups.length).toBeGreaterThan(1);
  expect(await parquetReadObjects({ file })).toEqual(long);
});

describe.each(TABLE_FORMATS)('%s', (format) => {
  test('stops reading while the receiver is stalled, and lets go when it closes', async () => {
    const source = { read: 0, closed: false };
    function* pages() {
      try {
        while (++source.read < 100) yield [{ name: `${source.read}`.padEnd(500_000, '.') }];
      } finally {
        source.closed = true;
      }
    }
    const stalled = new Writable({ write() {} });
    const writing = writeTable({ columns, pages: pages() }, format, stalled);

    for (let turn = 0; turn < 20; turn++) await setImmediate();
    expect(source.read).toBeLessThan(10);

    stalled.destroy();
    await expect(writing).rejects.toThrow();
    await setImmediate();
    expect(source.closed).toBe(true);
  });

  test('fails when its source fails', async () => {
    function* pages() {
      yield rows;
      throw new Error('connection lost');
    }
    const out = new PassThrough().resume();
    await expect(writeTable({ columns, pages: pages() }, format, out)).rejects.toThrow(
      'connection lost',
    );
  });
});
