import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { readData } from '../../../adapters/files/read-data.js';
import { readYaml } from '../../../adapters/files/read-yaml.js';
import { InputError } from '../../../core/input/errors.js';

const root = mkdtempSync(join(tmpdir(), 'read-data-'));
afterAll(() => rmSync(root, { recursive: true }));

function write(name, content) {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const rowsOf = async (name, content) => (await readData(write(name, content)))[0].rows;
const cellsOf = async (name, content) => (await rowsOf(name, content)).map(({ cells }) => cells);

describe('delimited text', () => {
  test('any table comes back, whichever separator it was written with', async () => {
    const cell = fc.stringMatching(/^[a-z][a-z ,;|"\t\n]{0,12}[a-z]$/);
    const table = fc.array(fc.tuple(cell, cell, cell), { minLength: 1, maxLength: 6 });

    await fc.assert(
      fc.asyncProperty(table, fc.constantFrom(',', ';', '\t', '|'), async (body, delimiter) => {
        const rows = [['one', 'two', 'three'], ...body];
        expect(await cellsOf('any.csv', stringify(rows, { delimiter }))).toEqual(rows);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('a row’s line is where it starts', async () => {
    const rows = await rowsOf('lines.csv', 'sep=;\r\na;b\r\n\r\n"two\r\nlines";x\r\n;\r\nlast;y');
    expect(rows.map(({ line }) => line)).toEqual([2, 4, 7]);
  });

  test('a bare quote is text', async () => {
    expect(await cellsOf('bare.tsv', 'a\tb\tc\n"Hi" means\t\t5" disk\n')).toEqual([
      ['a', 'b', 'c'],
      ['"Hi" means', '', '5" disk'],
    ]);
  });
});

describe('documents', () => {
  const records = [{ q: 'One?' }, { q: 'Two?' }];

  test.each([
    ['list.json', '[\n{"q": "One?"},\n// note\n{"q": "Two?"},\n]', [2, 4]],
    ['wrapped.json', '{"version": 1, "data": [\n{"q": "One?"},\n{"q":\n"Two?"}]}', [2, 3]],
    ['lines.jsonl', '{"q": "One?"}\n\n{"q": "Two?"}\n', [1, 3]],
    ['really-lines.JSON', '{"q": "One?"}\n{"q": "Two?"}', [1, 2]],
    ['list.yaml', '# note\n- q: One?\n\n- q: Two?\n', [2, 4]],
    ['wrapped.yml', 'items:\n  - q: One?\n  - q: Two?\n', [2, 3]],
    ['stream.yaml', 'q: One?\n---\nq: Two?\n', [1, 3]],
  ])('%s gives its records with their lines', async (name, text, lines) => {
    expect(await rowsOf(name, text)).toEqual(
      records.map((values, at) => ({ line: lines[at], values })),
    );
  });

  test('any JSON record is read as JSON.parse reads it', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 })),
        async (record) => {
          const text = JSON.stringify([record]);
          expect(JSON.stringify((await rowsOf('any.json', text)).map(({ values }) => values))).toBe(
            text,
          );
        },
      ),
      { seed: 1 },
    );
  });

  test.each(['as-written.json', 'as-written.yaml'])('%s keeps numbers as written', async (name) => {
    const [{ values }] = await rowsOf(name, '[{"o": [3.10, 3.1, 1e3, 12345678901234567890]}]');
    expect(values.o).toEqual(['3.10', 3.1, '1e3', '12345678901234567890']);
  });
});

test('Parquet becomes plain JSON', async () => {
  const columnData = [
    { name: 'id', data: [7n, 2n ** 62n], type: 'INT64' },
    { name: 'q', data: ['One?', null], type: 'STRING' },
  ];
  expect(await rowsOf('set.parquet', Buffer.from(parquetWriteBuffer({ columnData })))).toEqual([
    { line: 1, values: { id: 7, q: 'One?' } },
    { line: 2, values: { id: '4611686018427387904', q: null } },
  ]);
});

describe('workbooks', () => {
  const inline = (...texts) =>
    texts.map((t) => `<c t="inlineStr"><is><t>${t}</t></is></c>`).join('');

  function workbook(sheets) {
    const each = (part) => sheets.map(part).join('');
    const parts = {
      'workbook.xml': `<workbook><sheets>${each(({ name, state = 'visible' }, n) => `<sheet name="${name}" state="${state}" r:id="s${n}"/>`)}</sheets></workbook>`,
      '_rels/workbook.xml.rels': `<Relationships>${each((_, n) => `<Relationship Id="s${n}" Target="/xl/worksheets/${n}.xml"/>`)}</Relationships>`,
      'sharedStrings.xml': '<sst><si><r><t>R &amp; </t></r><r><t>D</t></r></si></sst>',
      'styles.xml':
        '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts><cellXfs><xf/><xf numFmtId="9"/><xf numFmtId="164"/></cellXfs></styleSheet>',
      ...Object.fromEntries(
        sheets.map(({ row }, n) => [
          `worksheets/${n}.xml`,
          `<worksheet><sheetData><row r="3">${row}</row></sheetData></worksheet>`,
        ]),
      ),
    };
    const encoded = Object.entries(parts).map(([name, xml]) => [
      `xl/${name}`,
      new Uint8Array(Buffer.from(xml)),
    ]);
    return zipSync(Object.fromEntries(encoded));
  }

  test('cells are read as the spreadsheet shows them', async () => {
    const row =
      '<c r="B3" t="s"><v>0</v></c><c s="1"><v>0.5</v></c><c s="2"><v>45292</v></c>' +
      '<c><v>0.30000000000000004</v></c><c t="b"><v>1</v></c>';

    expect(await rowsOf('shown.xlsx', workbook([{ name: 'Data', row }]))).toEqual([
      { line: 3, cells: ['', 'R & D', '50%', '2024-01-01', '0.3', 'TRUE'] },
    ]);
  });

  test('several sheets name their groups; notes and hidden sheets are left out', async () => {
    const row = inline('a', 'b', 'c');
    const sheets = [
      { name: 'Notes', row: inline('Read me') },
      { name: 'Law', row },
      { name: 'Old', row, state: 'hidden' },
      { name: 'Art', row },
    ];
    const files = await readData(write('sheets.xlsx', workbook(sheets)));

    expect(files.map(({ group }) => group)).toEqual(['Law', 'Art']);
  });

  test('millions of empty cells are refused', async () => {
    const book = workbook([{ name: 'Data', row: '<c/>'.repeat(2_500_001) }]);
    await expect(rowsOf('vast.xlsx', book)).rejects.toThrow('2,500,000 cells, empty ones included');
  });
});

test('in a folder, the subfolder or else the file names the group', async () => {
  for (const name of [
    'law/deep/b.csv',
    'law/a.csv',
    'art.tsv',
    '.old/x.csv',
    '~$art.xlsx',
    'LICENSE.txt',
  ]) {
    write(`folder/${name}`, 'a,b\n1,2\n');
  }
  const files = await readData(join(root, 'folder'));

  expect(files.map(({ group }) => group)).toEqual(['art', 'law', 'law']);
});

test.each(
  [
    ['open.csv', 'a,b\n1,2\n\n"open,3\n4,5\n', ':4: a quote opens'],
    ['swallow.csv', 'a,b\n"open,3\n"x, y",5\n', ':2: a quote opens'],
    ['bare.json', '[\n{"q": "One?"},\n{"q": Two}\n]', ':3: not valid JSON'],
    ['cut.jsonl', '{"q": 1}\n{"q": \n', ':2: not valid JSON'],
    ['twice.json', '[{"a": 1,\n"a": 2}]', ':2: "a" is given twice'],
    ['splits.json', '{"train": [{}], "test": [{}]}', ': several lists of records (train, test)'],
    ['deep.json', '['.repeat(100_000), ':1: nested more than'],
    ['words.yaml', '- q: One?\n- just words\n', ':2: expected a record'],
    ['tabs.yaml', '- q: One?\n\ta: 1\n', ':2: not valid YAML'],
    ['empty.csv', '\n', ': the file is empty'],
    ['text.parquet', 'version 1', ': cannot be read'],
    ['text.xlsx', 'a,b', ': cannot be read'],
    ['old.xls', 'a,b', ': save the data as .csv'],
    ['many.jsonl', '{}\n'.repeat(100_001), ': more than the 100,000 records'],
  ].map(([name, content, message]) => ({ name, content, message })),
)('$name is refused', async ({ name, content, message }) => {
  const error = await readData(write(name, content)).catch((thrown) => thrown);

  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(name + message);
});

test('a missing file and an oversized one are refused', async () => {
  const large = write('large.csv', '');
  truncateSync(large, 33 * 2 ** 20);

  await expect(readData(large)).rejects.toThrow('more than the 32 MB');
  await expect(readData(join(root, 'none.csv'))).rejects.toThrow(
    'none.csv: no such file or folder',
  );
});

describe('a file that is not what it looks like', () => {
  test.each([
    ['book.csv', zipSync({ 'xl/workbook.xml': new Uint8Array() }), 'rename it to .xlsx'],
    ['old.xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'old (.xls) or encrypted'],
    [
      'rows.json',
      Buffer.from(parquetWriteBuffer({ columnData: [{ name: 'a', data: [1] }] })),
      'Parquet',
    ],
    [
      'chat.csv',
      'Here it is:\n```csv\nq,a\n1,2\n```\nEnjoy!',
      'chat.csv:2: the content is inside a Markdown',
    ],
    ['chat.json', '```json\n[{"q": 1}]\n```', 'chat.json:1: the content is inside a Markdown'],
    ['chat.yaml', '```yaml\n- q: 1\n```', 'chat.yaml:1: the content is inside a Markdown'],
    ['indent.yaml', '- q: one\n\u00A0\u00A0a: two', 'indent.yaml:2: this line has a hard'],
    ['colon.yaml', '- q:\u00A0one', 'colon.yaml:1: this line has a hard'],
    [
      'dash.yaml',
      '- q: one\n  o:\n    -\u00A0tin\n    -\u00A0oak',
      'dash.yaml:3: this line has a hard',
    ],
  ])('%s is refused with the cause', async (name, content, message) => {
    await expect(rowsOf(name, content)).rejects.toThrow(message);
  });

  test('fences and hard spaces within a text are text', async () => {
    const code = '```\n\u00A0x\n```';
    expect(await cellsOf('code.csv', `a,b\n"${code}",c`)).toEqual([
      ['a', 'b'],
      [code, 'c'],
    ]);

    const [{ values }] = await rowsOf('text.yaml', '- q: 5\u00A0km\n  c: |-\n    \u00A0x');
    expect(values).toEqual({ q: '5\u00A0km', c: '\u00A0x' });
  });

  test('a hard space in a sweep file is named, whether or not it spoils the layout', async () => {
    const indented = write('sweep.yaml', 'params:\n\u00A0\u00A0agents: 4');
    await expect(readYaml(indented)).rejects.toThrow('sweep.yaml:2: this line has a hard');

    const { blame } = await readYaml(write('sweep.yaml', 'seeds: 4\u00A0'));
    expect(blame(new InputError({ path: ['seeds'], message: 'no' })).message).toContain('U+00A0');
  });
});
