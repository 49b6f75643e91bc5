import { range } from 'd3-array';
import fc from 'fast-check';
import { page } from '../../report/page.js';
import { awkwardText } from './awkward-text.js';
import { figureOf, reportOf, spendOf, tableOf } from './sample-report.js';

const pageOf = (rest, methods) => page(reportOf(rest, methods), []);
const words = (markup) => markup.replace(/<style>.*<\/style>|<[^>]*>/gs, ' ').replace(/\s+/g, ' ');

test('findings come first, and methods last with all that a paper needs', () => {
  const text = words(pageOf());

  expect(text).toMatch(/Findings Welfare rises with links\. Tables .* Methods Design/);
  for (const fact of [
    'Seeds 1–3, 7 (4 seeds)',
    '30 of 1,200 questions (2.5%)',
    'links 0 10 (an axis)',
    'sha256:abc',
    '1,200 calls and 9,500 tokens, at a cost of 0.25',
    'as sent: act Round 1.',
    'Template: turn Round {{round}}.',
    'murmur 0.1.0',
  ]) {
    expect(text).toContain(fact);
  }
  expect(text).not.toMatch(/warning|rule-based/i);
});

test('a warning about the whole sweep comes right after the answer', () => {
  const text = words(pageOf({ warnings: ['Still running.'] }));
  expect(text).toContain('Findings Welfare rises with links. Warning Still running.');
});

test('a warning stands beside its result, and the findings point to it', () => {
  const warned = tableOf({}, [], { name: 'warned', warnings: ['Only one seed.'] });
  const [findings, calm, beside] = pageOf({ tables: [tableOf({}, []), warned] }).split('<figure');

  expect(findings).toContain('<a href="#table-warned">Table 2</a>');
  expect(calm).not.toContain('Only one seed.');
  expect(beside).toContain('Only one seed.');
});

test('a problem that many groups share is said once', () => {
  const warnings = ['a: one seed.', 'b: 9% invalid.', 'b: one seed.', 'qwen:7b: one seed.'];
  const markup = pageOf({ tables: [tableOf({}, [], { warnings })] });

  expect(words(markup)).toContain('2 warnings a; b; qwen:7b: one seed. b: 9% invalid.');
});

test('what is missing is said in words', () => {
  const tables = [tableOf({ r: 'number' }, [{ r: null }]), tableOf({ r: 'number' }, [])];
  const spend = [spendOf({ cost: null, unmetered: 3 })];
  const text = words(pageOf({ findings: [], tables }, { questions: 0, invalid: 0, spend }));

  expect(text).not.toMatch(/NaN|null|undefined|at a cost/);
  for (const phrase of [
    'No episode with an outcome has finished yet',
    'n/a: the data cannot give this value',
    'No rows',
    'has no configured price',
    'no token counts for 3 calls',
  ]) {
    expect(text).toContain(phrase);
  }
});

test('the cost is that of all the replies, with the part that other sweeps paid', () => {
  const paid = (calls: number, cost: number) => [
    spendOf({ calls, input_tokens: 90 * calls, output_tokens: 10 * calls, cost }),
  ];
  const text = words(pageOf({}, { spend: paid(2, 0.5), reused: paid(8, 2) }));

  expect(text).toContain(
    'In all, 10 calls and 1,000 tokens, at a cost of 2.5. Of these, 8 calls and 800 tokens, at a cost of 2, were paid for by other sweeps',
  );
});

test('a very long table is cut, and says so', () => {
  const rows = range(2000).map((n) => ({ n }));
  const markup = pageOf({ tables: [tableOf({ n: 'integer' }, rows)] }, { spend: [] });

  expect(markup.match(/<td/g)).toHaveLength(500);
  expect(markup).toContain('The first 500 of 2,000 rows');
});

test("no text changes the page's elements or attributes", () => {
  function structureWith(text) {
    const shown = { title: text, caption: text, warnings: [text] };
    const report = reportOf(
      {
        sweep: text,
        study: { name: text, title: text, version: 1 },
        findings: [text],
        warnings: [text],
        tables: [tableOf({ [text]: 'text' }, [{ [text]: text }], shown)],
      },
      {
        params: { [text]: [text], prompts: [{ [text]: text }] },
        options: { [text]: text },
        spend: [spendOf({ model: text, served: text, cost: null })],
        baselines: [text],
        prompts: [{ purpose: text, text }],
        code: [],
        versions: { [text]: text },
      },
    );
    const markup = page(report, [{ ...figureOf({}, shown), svg: '<svg></svg>' }]);
    return markup
      .replaceAll(' class="long"', '')
      .replace(/="[^"]*"/g, '')
      .match(/<[^>]*>/g);
  }

  const plain = structureWith('plain');
  const property = fc.property(awkwardText, (text) => expect(structureWith(text)).toEqual(plain));
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('the methods name each wording, and tell what was added after a first run', () => {
  const time = '2026-03-04T05:06:07.000Z';
  const history = {
    sweep: 'pilot',
    dates: { first: time, last: time },
    primary: { measure: 'welfare', axis: 'links' },
    reuse: [],
    foreseen: [],
    files: [{ name: 'premises.csv', digest: 'abc' }],
    additions: [{ time, seeds: [11, 12, 13], cells: 0, items: 0 }],
  };
  const params = { prompts: [{ intro: 'Play.' }, { intro: 'Please play.' }] };
  const markup = page(
    reportOf(
      {},
      {
        history: [history],
        sampling: ['It was sent no seed.'],
        params,
        names: { prompts: ['plain', 'polite'] },
      },
    ),
    [],
  );

  for (const fact of [
    'seeds 11–13 on 2026-03-04 05:06 UTC',
    'premises.csv',
    'It was sent no seed.',
    'the effect of links on welfare',
    'Template: intro, polite',
  ]) {
    expect(markup).toContain(fact);
  }
});
