import fc from 'fast-check';
import { InputError } from '../../../core/input/errors.js';
import { digest } from '../../../core/values/hash.js';
import { parseExpression } from '../../../studies/protocol/language/parse.js';
import { partsOf } from '../../../studies/protocol/language/syntax.js';
import { generate, NAMES } from './generate.js';
import { rendered, valueOf } from './language.js';

// jinja2.cluster.test.ts compares the language with Python's Jinja2. These are Murmur's own rules.

test.each([
  ['{{ 6 / 2 }} {{ 7 / 2 }} {{ [1.0, 1e-7, 1e16] }}', '3 3.5 [1, 1e-07, 1e+16]'],
  ['{{ item.values }} {{ item.items }} {{ item.keys() | list }}', "3 4 ['values', 'items']"],
  [
    '{{ median([4, 1, 3, 9]) }} {{ sd([2, 4, 6]) }} {{ min(3, 1, 2) }} {{ max([3, 5]) }}',
    '3.5 2 1 5',
  ],
  [
    "{{ count('abca' | list, 'a') }} {{ share([1, 2, 1, true], 1) }} {{ mode([2, 3, 3]) }}",
    '2 0.75 3',
  ],
  [
    '{{ log(exp(2)) }} {{ sqrt(16) }} {{ abs(-2) }} {{ shuffle(range(4)) | sort }}',
    '2 4 2 [0, 1, 2, 3]',
  ],
  ['{{ [] | sum }} {{ sum([]) | default("nothing") }} {{ sd([1]) is defined }}', '0 nothing False'],
])('%s gives %s', (template, text) => {
  expect(rendered(template, { item: { values: 3, items: 4 } })).toBe(text);
});

test.each([
  'm.constructor',
  "m['__proto__']",
  's.length',
  'ns.map',
  "s.constructor.constructor('return process')()",
  'm.toString()',
  'constructor(1)',
  's | constructor',
  "ns | map('valueOf')",
  "rows | map(attribute='__proto__') | list",
  "'{0.constructor}'.format(s)",
  'process',
])('%s reaches nothing of the host', (source) => {
  expect(() => valueOf(source, NAMES)).toThrow(InputError);
});

const doubled = (use: string) =>
  `{% set ns = namespace(a=[1], b=[1]) %}{% for i in range(60) %}{% set ns.a = [ns.a, ns.a] %}{% set ns.b = [ns.b, ns.b] %}{% endfor %}{{ ${use} }}`;

test.each([
  ['{{ range(10 ** 12) }}', 'a list of more than'],
  ['{{ [0] * 10 ** 9 }}', 'a list of more than'],
  ["{{ 'ab' * 10 ** 9 }}", 'a text of more than'],
  ["{{ '%999999999d' % 1 }}", 'a text of more than'],
  ["{{ ('a' * 9999) | replace('a', 'b' * 9999) }}", 'a text of more than'],
  ["{{ ('\\n' * 9999) | indent(99999, blank=true) }}", 'a text of more than'],
  ['{{ [1] | batch(10 ** 9, 0) }}', 'a list of more than'],
  ['{{ 9 ** 9999 }}', 'too large'],
  [
    '{% set r = range(9999) %}{% for a in r %}{% for b in r if false %}{% endfor %}{% endfor %}',
    'steps',
  ],
  ['{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}', 'deep'],
  [doubled('ns.a'), 'steps'],
  [doubled('ns.a | tojson'), 'steps'],
  [doubled('ns.a == ns.b'), 'steps'],
  ['{% set ns = namespace() %}{% set ns.own = ns %}{{ ns }}', 'nested too deeply'],
  [`{{ ${'('.repeat(5000)}1${')'.repeat(5000)} }}`, 'brackets'],
  [`{{ ${'1 + '.repeat(5000)}1 }}`, 'operations'],
  ['{% if 1 %}'.repeat(200), 'blocks'],
  [`{{ ${'not '.repeat(15000)}1 }}`, 'split it up'],
])('a template that would not end is refused (%#)', (template, message) => {
  expect(() => rendered(template)).toThrow(message);
});

test.each([
  ['{{ a + }}', 0, 'the expression is incomplete'],
  ['{{ [1,\n2 3] }}', 1, '"3" cannot follow "2"'],
  ['{{ [a for a in ns] }}', 0, 'Jinja has no comprehensions'],
  ['{{ max(ns | sort[0]) }}', 0, 'put a filter in brackets'],
  ['{{ 2(n + 1) }}', 0, 'write * to multiply'],
  ['{{ n is 7 }}', 0, '"is" needs a test'],
  ['{{ max(*ns) }}', 0, 'cannot be unpacked'],
  ['{{ dict(a=1, m) }}', 0, 'without a name follows'],
  ['\n{% set ns[0] = 1 %}', 1, 'use a namespace()'],
  ['{% macro f(a, a) %}{% endmacro %}', 0, '"a" is there twice'],
  ['{% macro f(a=1, b) %}{% endmacro %}', 0, '"b" follows a default'],
  ['a\n{% if n %}\n{% elif k %}\n', 1, '{% if %} is never closed'],
  ['{% if n %}{% else %}\n{% else %}{% endif %}', 1, 'close the if with {% endif %} first'],
  ['a\n\n{% endfor %}', 2, 'belongs to no open block; remove it'],
  ['{% if z %}\n{% elif n / z %}{% endif %}', 1, 'divides by zero'],
])('%j is refused at line %i', (template, line, message) => {
  expect(() => rendered(template, NAMES)).toThrow(
    expect.objectContaining({
      problems: [{ path: [line], message: expect.stringContaining(message) }],
    }),
  );
});

test('the uses of a name are numbered as they are written, so that stored draws stay', () => {
  const sitesIn = (node) => [
    ...(node.name === 'pick' ? [[node.values[0].value, node.site]] : []),
    ...partsOf(node).flatMap(sitesIn),
  ];
  const tree = parseExpression("pick('a', pick('b')) | pick('c') if pick('d') else pick('e')");
  expect(Object.fromEntries(sitesIn(tree))).toEqual({ a: 0, b: 1, c: 2, d: 3, e: 4 });
});

describe('whatever is written, the outcome is a value or a refusal', () => {
  function attempt(compute, source: string) {
    try {
      compute(source, NAMES);
    } catch (error) {
      if (!(error instanceof InputError))
        throw new Error(`${source} throws ${error}`, { cause: error });
      expect(error.message).not.toMatch(/undefined;? ?$|\[object|NaN/);
    }
  }
  const runs = Number(process.env.FUZZ_CASES ?? 600);

  test('with values of the wrong types', () => {
    for (const source of generate('any', runs, 2, 0.4)) attempt(valueOf, source);
  });

  test('with characters added, lost or swapped', () => {
    const signs = fc.constantFrom(
      ...'{}%#()[]\'"|.,:-+*=\\\n'.split(''),
      '',
      ' is ',
      ' if ',
      ' not ',
      '{% ',
      ' %}',
      'constructor',
    );
    const slips = fc.array(fc.tuple(fc.nat(), fc.nat(3), signs), { minLength: 1, maxLength: 3 });

    fc.assert(
      fc.property(fc.constantFrom(...generate('template', 300, 3)), slips, (template, edits) => {
        const edit = (text, [at, lost, added]) =>
          text.slice(0, at % (text.length + 1)) +
          added +
          text.slice((at % (text.length + 1)) + lost);
        attempt(rendered, edits.reduce(edit, template));
      }),
      { seed: 1, numRuns: runs },
    );
  });
});

test('rendering is as it was released', () => {
  // These are the templates on which it agrees with Jinja2. A change here changes stored sweeps' requests.
  const texts = generate('template', 500, 1).map((template) => {
    try {
      return rendered(template, NAMES);
    } catch {
      return null;
    }
  });
  expect(digest(texts)).toBe('a8442d426a99e474203818cd13b6f427');
});
