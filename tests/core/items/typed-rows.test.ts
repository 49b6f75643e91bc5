import { strToU8, zipSync } from 'fflate';
import { asking, planned } from '../../support/planned.js';

/** The rows of one file, which must come out alike as items and as a parameter. */
async function rowsIn(name: string, content: string | Uint8Array, columns = '') {
  const setting = columns && `columns: ${columns}`;
  const asItems = await planned({
    's.yaml': asking('{{ item.id }}', `items: ${name}\n${setting}`),
    [name]: content,
  });
  const asParam = await planned({
    's.yaml': asking('{{ rows | length }}', `params: { rows: { file: ${name}, ${setting} } }`),
    [name]: content,
  });

  const rows = asItems.refusal ?? asItems.items.map((item) => item.columns);
  expect(asParam.refusal ?? asParam.cells[0].rows).toEqual(rows);
  return rows;
}

/** A column x, beside one of names so that no row is blank. */
async function columnOf(cells: string[], { separator = ',', columns = '' } = {}) {
  const lines = [['name', 'x'], ...cells.map((cell, at) => [`p${at}`, `"${cell}"`])];
  const rows = await rowsIn('t.csv', lines.map((line) => line.join(separator)).join('\n'), columns);
  return typeof rows === 'string' ? rows : rows.map(({ x }) => x);
}

function workbook(cells: string[]) {
  const header = '<row><c t="inlineStr"><is><t>x</t></is></c></row>';
  const parts = {
    'xl/workbook.xml': '<workbook><sheets><sheet name="s" r:id="1"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels': '<a><Relationship Id="1" Target="s.xml"/></a>',
    'xl/styles.xml': '<a><cellXfs><xf/><xf numFmtId="3"/></cellXfs></a>',
    'xl/s.xml': `<a><sheetData>${header}${cells.map((c) => `<row>${c}</row>`).join('')}</sheetData></a>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([at, xml]) => [at, strToU8(xml)])));
}

const PEOPLE = [
  { name: 'Ada', age: 34, children: 0, voted: false, zip: '02134', job: 'nurse' },
  { name: 'Bo', age: 9, children: 2, voted: true, zip: '10001' },
];

test.each([
  ['p.csv', 'name,age,children,voted,zip,job\nAda,34,0,FALSE,02134,nurse\nBo,9.0,2,True,10001, \n'],
  [
    'p.jsonl',
    `{"name":"Ada","age":34.0,"children":0,"voted":false,"zip":"02134","job":"nurse"}
{"name":"Bo","age":9e0,"children":2,"voted":true,"zip":"10001","job":null}`,
  ],
  [
    'p.yaml',
    `- { name: Ada, age: 34.0, children: 0, voted: FALSE, zip: 02134, job: nurse }
- { name: Bo, age: +9, children: 2, voted: True, zip: 10001, job: '' }`,
  ],
])('numbers, booleans, codes and blanks keep their meaning in %s', async (name, content) => {
  expect(await rowsIn(name, content)).toStrictEqual(PEOPLE);
});

test.each([
  [
    ',name,kids\n0,Ada,0\n1,Bo,2',
    [
      { name: 'Ada', kids: 0 },
      { name: 'Bo', kids: 2 },
    ],
  ],
  [
    ',name,kids\n7,Ada,1\n3,Bo,2',
    [
      { name: 'Ada', kids: 1 },
      { name: 'Bo', kids: 2 },
    ],
  ],
  ['"","name"\n"1","Ada"\n"2","Bo"', [{ name: 'Ada' }, { name: 'Bo' }]],
  [
    ',People\nname,kids\nAda,0\nBo,2',
    [
      { name: 'Ada', kids: 0 },
      { name: 'Bo', kids: 2 },
    ],
  ],
])('a header that leaves the row numbers unnamed is no title, in %j', async (content, rows) => {
  expect(await rowsIn('t.csv', content)).toEqual(rows);
});

test('personas can be multiplied, sorted, tested and given a default', async () => {
  const prompt = `{% for p in people | sort(attribute='age') %}{{ p.age * 2 }} {{ 'parent' if p.children else 'childless' }} {{ p.job | default('idle') }};{% endfor %}`;
  const { prompts } = await planned({
    's.yaml': asking(prompt, 'params: { people: { file: p.csv } }'),
    'p.csv': 'age,children,job\n34,0,nurse\n9,2,\n',
  });
  expect(prompts).toEqual(['18 parent idle;68 childless nurse;']);
});

test.each([
  ...['NA', 'n/a', 'NaN', '#N/A', '<NA>', 'NULL', 'None'].map((gap) => [
    ['34', gap, '9'],
    [34, undefined, 9],
  ]),
  [
    ['true', 'NA', 'FALSE'],
    [true, undefined, false],
  ],
  [
    ['−1.5', '４２', '1e3', '2.5e-120'],
    [-1.5, 42, 1000, 2.5e-120],
  ],
  [
    ['02134', 'NA', '10001'],
    ['02134', undefined, '10001'],
  ],
  [['1234567890123456', '12345678901234567890', '1'], 'as written'],
  [['DE', 'NA', 'None'], 'as written'],
  [['yes', 'no', 'no'], 'as written'],
  [['42', 'Paris', 'x^2'], 'as written'],
  [['50%', '5%', '$3'], 'as written'],
  [['31.01.2024', '2024-01-31', '1/31/24'], 'as written'],
])('the column %j is %j', async (cells, values) => {
  expect(await columnOf(cells)).toEqual(values === 'as written' ? cells : values);
});

test.each([
  [['34', '4O', '9'], /^t.csv:3: "4O" is no number.*text: \[x\]/],
  [['34', '4O'], /^t.csv:3: "4O"/],
  [['years', '34', '9'], /^t.csv:2: "years" is no number/],
  [['1', '2', '#DIV/0!'], /^t.csv:4: "#DIV\/0!"/],
  [['1', '2', 'inf'], /^t.csv:4: "inf"/],
  [['1', '2', '1e999'], /^t.csv:4: "1e999"/],
  [['900', '41,500', '0'], /^t.csv:3: "41,500" is no plain number.*decimal: '\.'/],
  [['0,25', '0,5'], /^t.csv:2: "0,25" is no plain number, like 1 other cell/],
  [['(1.75)', '2-'], /^t.csv:2: .*write it as -1234.5/],
  [['true', 'flase', 'false'], /^t.csv:3: "flase" is neither true nor false/],
])('the column %j is refused at its stray cell', async (cells, message) => {
  expect(await columnOf(cells)).toMatch(message);
});

test.each([
  [['41,500', '1,234.5', '7'], `{ decimal: '.' }`, [41500, 1234.5, 7]],
  [['41.500', '1 234,5', '-0,25'], `{ decimal: ',' }`, [41500, 1234.5, -0.25]],
  [['34', '4O', '3.10'], '{ text: [X] }', ['34', '4O', '3.10']],
])('the column %j under %s is %j', async (cells, columns, values) => {
  expect(await columnOf(cells, { columns })).toEqual(values);
});

test('a point before three digits is doubted only where semicolons part the cells', async () => {
  expect(await columnOf(['41.500', '900'])).toEqual([41.5, 900]);
  expect(await columnOf(['41.500', '900'], { separator: ';' })).toMatch(/^t.csv:2: .*decimal mark/);
  expect(await columnOf(['41.500', '0.25'], { separator: ';' })).toEqual([41.5, 0.25]);
});

test("a workbook's booleans and grouped numbers are what they show", async () => {
  const flags = workbook(['<c t="b"><v>0</v></c>', '<c t="b"><v>1</v></c>']);
  const sums = workbook(['<c s="1"><v>41500</v></c>', '<c><v>7</v></c>']);
  expect(await rowsIn('t.xlsx', flags)).toEqual([{ x: false }, { x: true }]);
  expect(await rowsIn('t.xlsx', sums)).toEqual([{ x: 41500 }, { x: 7 }]);
});

test('quoted text stays text, unless it stands among numbers', async () => {
  const json = (...values) =>
    JSON.stringify(
      values.map((x, n) => ({ n, x })),
      null,
      0,
    );
  const read = async (...values) => (await rowsIn('t.json', json(...values))).map(({ x }) => x);

  expect(await read('42', '3/4', 'NA')).toEqual(['42', '3/4', 'NA']);
  expect(await read(1, '2', 'NA')).toEqual([1, 2, undefined]);
  expect(await rowsIn('t.jsonl', '{"x":1}\n{"x":2}\n{"x":"4O"}')).toMatch(/^t.jsonl:3: "4O"/);
});

test('a number in a list is a number, and text keeps one as it is spelt', async () => {
  const yaml = '- { version: 3.10, odds: [0.50, 1.0] }';
  expect(await rowsIn('t.yaml', yaml, '{ text: version }')).toEqual([
    { version: '3.10', odds: [0.5, 1] },
  ]);
});

test.each([
  ['t.json', '{"1": "You farm.", "2": "You teach."}', /^t.json:1: this is one mapping/],
  ['t.yaml', 'q1: You farm.\nq2: You teach.', /one mapping/],
  ['t.json', '{"ada": {"age": 3}, "bo": {"age": 4}}', /one mapping/],
  ['t.json', '{"name": ["Ada", "Bo"], "age": [3, 4]}', /one mapping/],
  ['t.csv', 'name,age\nAda,3\nBo,4\nTotal,7', /^t.csv:4: this row is the total/],
  ['t.yaml', '- q: Who is #1 now?', /^t.yaml:1: YAML takes "#1 now\?" for a comment/],
])('%s with %j is refused', async (name, content, message) => {
  expect(await rowsIn(name, content)).toMatch(message);
});

test.each(['op,n\nsum,1\ndiff,2\nsum,3', 'op,n,hard\ndiff,1,0\nmean,5,0\nsum,3,0'])(
  'the last row of %j is no total',
  async (content) => {
    expect((await rowsIn('t.csv', content)).at(-1)).toMatchObject({ op: 'sum', n: 3 });
  },
);

test('a table of personas with only a header is refused', async () => {
  const sweep = asking('{{ rows }}', 'params: { rows: { file: t.csv } }');
  const { refusal } = await planned({ 's.yaml': sweep, 't.csv': 'name,age\n' });
  expect(refusal).toBe('t.csv: there are no rows of data');
});

test('a file may still hold one record, and ids may be anything', async () => {
  expect(await rowsIn('t.yaml', 'name: Ada\nage: 3')).toEqual([{ name: 'Ada', age: 3 }]);
  expect(await rowsIn('t.csv', 'id\n1\n2\n2b')).toEqual([{ id: '1' }, { id: '2' }, { id: '2b' }]);
});

test('a column is found in any case, and its rows keep their ids', async () => {
  const read = (header: string) =>
    planned({
      's.yaml': asking(
        `Age: {{ item.age }} {{ item.first_name }} {{ rows | sum(attribute='age') }}`,
        'items: t.csv\nparams: { rows: { file: t.csv } }',
      ),
      't.csv': `${header}\nAda,3,x\nBo,4,y`,
    });
  const [lower, upper] = [await read('first_name,age,note'), await read('FIRST NAME,AGE,NOTE')];

  expect(upper.prompts).toEqual(['Age: 3 Ada 7']);
  expect(upper.items.map(({ id }) => id)).toEqual(lower.items.map(({ id }) => id));
});

test.each([
  ['a stored sweep', '', 1],
  ['a protocol that asks for the first edition', '  edition: 1\n', undefined],
])('%s reads its files as the first releases did', async (_, line, edition) => {
  const head = 'items: t.csv\nparams: { rows: { file: t.csv }, zip: 02134, title: Player }\n';
  const { cells, items } = await planned(
    {
      's.yaml': `${asking('{{ rows }}{{ zip }}{{ title }}{{ item.id }}', head)}${line}name: s #1`,
      't.csv': 'n,age,voted\n1,34,FALSE\n2,4O,\n3,9,TRUE',
    },
    { edition },
  );

  expect(cells[0].rows[1]).toEqual({ n: '2', age: '4O', voted: '' });
  expect(cells[0].zip).toBe(2134);
  expect(cells[0].protocol).not.toHaveProperty('edition');
  expect(items[0].columns).toEqual({ n: 1, age: '34', voted: 'FALSE' });
});
