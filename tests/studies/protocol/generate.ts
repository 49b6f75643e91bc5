import { randomFrom } from '../../../core/values/random.js';

export const NAMES = {
  n: 7,
  k: -3,
  z: 0,
  x: 2.5,
  y: -0.125,
  s: 'The quick  brown fox',
  t: "it's 5% «naïve» 😀\nsecond-line",
  e: '',
  ns: [3, -1, 4, 1, 5, 1],
  ws: ['pear', 'Apple', 'fig', 'apple'],
  nil: [],
  m: { b: 2, a: 1, C: 3 },
  rows: [
    { who: 'Ann', gift: 4, team: 'red' },
    { who: 'bob', gift: 0, team: 'blue' },
    { who: 'Cy', gift: 9, team: 'red', note: 'late' },
  ],
};

/** Each $kind is replaced by one of its forms, mostly without brackets, so that precedence is tried too. */
const FORMS: Record<string, { leaves: string[]; forms: string[] }> = {
  small: { leaves: ['0', '1', '2', '3', '-1', '-2', '5', '-7'], forms: [] },
  digits: { leaves: ['0', '1', '2', '3'], forms: [] },
  int: {
    leaves: ['n', 'k', 'z', '0', '1', '2', '12', '1_000', 'm.a', "m['b']", 'rows[0].gift', 'ns.2'],
    forms: [
      ...['+', '-', '*', '//', '%'].map((sign) => `$int ${sign} $int`),
      ...[
        '($int)',
        '-$int',
        '+$int',
        '($int) ** $digits',
        '2 ** $digits ** 2',
        '$int | abs',
        '($number) | int',
      ],
      ...[
        '($ints) | sum',
        '($ints) | length',
        '($text) | length',
        '($text) | wordcount',
        '($ints)[$small]',
      ],
      ...[
        '($ints) | max',
        '($ints) | min',
        '($ints) | first',
        '($ints) | last',
        '($ints).count($small)',
      ],
      ...[
        '($int if $bool else $int)',
        '($int or $int)',
        '($int and $int)',
        'm.get($word, $int)',
        '($bool) + $int',
      ],
      ...[
        'm[$word] | default($int)',
        "rows | sum(attribute='gift', start=$int)",
        '($text).find($word)',
      ],
      ...[
        '($text) | int($int)',
        "'12.7' | int",
        'ns.index($int)',
        "(rows | max(attribute='gift')).gift",
      ],
    ],
  },
  number: {
    leaves: ['x', 'y', '0.5', '1.25', '2.675', '1e-5', '3e2', '0.1', '1234567.891', 'n'],
    forms: [
      ...['+', '-', '*', '/', '//', '%'].map((sign) => `$number ${sign} $number`),
      ...['($number)', '$int / $int', '-$number', '$int', '($number) | abs', "'1.5e1' | float"],
      ...['($number) | round', '($number) | round($digits)', '($int) | round(-1)'],
      ...["($number) | round($digits, 'floor')", "($number) | round($digits, method='ceil')"],
    ],
  },
  word: { leaves: ["'a'", "'b'", '"o"', "' '", "'qu'", "'C'", "'e'"], forms: [] },
  text: {
    leaves: [
      's',
      't',
      'e',
      "'a\\nb'",
      '"say \\"hi\\""',
      "'x' 'y'",
      "' pad '",
      'rows[1].who',
      "'\\u00e9\\d'",
      "'}}'",
    ],
    forms: [
      ...[
        '$text ~ $text',
        '$text ~ ($int)',
        '$text + $text',
        '$text + $digits ~ $text',
        '$text * $digits',
        '($text)',
      ],
      ...['upper', 'lower', 'title', 'capitalize', 'trim', 'reverse', 'first', 'last'].map(
        (name) => `($text) | ${name}`,
      ),
      ...['upper', 'lower', 'title', 'capitalize', 'strip', 'lstrip', 'rstrip'].map(
        (name) => `($text).${name}()`,
      ),
      ...['($text)[$small]', '($text)[$small:$small]', '($text)[::$small]', '($text).strip($text)'],
      ...[
        '($text) | replace($word, $text)',
        '($text).replace($word, $word, $small)',
        "($text).replace('', '-', $small)",
      ],
      ...[
        '($text) | indent($digits)',
        '($text) | indent(2, true, blank=$bool)',
        '($text) | truncate(9, $bool, leeway=$digits)',
      ],
      ...[
        '($ints) | join($word)',
        '($texts) | join',
        '($word).join($texts)',
        "rows | join(', ', attribute='who')",
      ],
      ...[
        '($ints) | string',
        '($texts) | string',
        '($mapping) | string',
        '($bool) | string',
        'none | string',
      ],
      ...[
        '(($int, $text) | string)',
        '(($int,) | string)',
        '($mapping) | dictsort | string',
        '($mapping).items() | list | string',
      ],
      ...[
        "rows | tojson ~ ''",
        "($mapping) | tojson(indent=$digits) ~ ''",
        "($texts) | tojson ~ ''",
      ],
      ...[
        "'%.2f' % ($number)",
        "'%5.0f|%-4d|%s' % ($number, $int, $text)",
        "'%+06.1f%%' | format($number)",
      ],
      ...[
        "'%g %e' % ($number, $number)",
        "'%(a)s and %(b)03d' % m",
        "'%r' % ($text)",
        "'%.3s' % ($text)",
      ],
      ...[
        "'{:.1f} {}'.format($number, $text)",
        "'{0:>6}|{0:^7}|{a:,}'.format($text, a=$int)",
        "'{:.0%}'.format($number)",
      ],
      ...[
        "'{:08,.3e}{{}}'.format(1.5)",
        "'{:+d}'.format($int)",
        "'{:,.2f}'.format($number)",
        "'{:*<5d}'.format($int)",
      ],
      ...[
        '($text if $bool else $text)',
        '($text) | default($text, true)',
        "rows[$small].note | default('none')",
      ],
    ],
  },
  bool: {
    leaves: ['true', 'false', 'True', 'n > 3'],
    forms: [
      ...['<', '<=', '==', '!=', '>', '>='].flatMap((sign) => [
        `$number ${sign} $number`,
        `$text ${sign} $text`,
        `$ints ${sign} $ints`,
      ]),
      ...[
        '$int < $int <= $int',
        '$int == $int == $int',
        '($int < $int) == $bool',
        '$mapping == $mapping',
        '$int == $text',
      ],
      ...['$bool and $bool', '$bool or $bool', 'not $bool', '($bool)', 'not $ints', 'not $text'],
      ...[
        '$int in $ints',
        '$word in $text',
        '$word not in $texts',
        '$word in $mapping',
        '$int in (1, 2)',
      ],
      ...[
        'odd',
        'not even',
        'divisibleby 3',
        'divisibleby($int)',
        'in ns',
        'in [1, 2]',
        'gt m.a',
        'eq($int)',
      ].map((test) => `($int) is ${test}`),
      ...['string', 'number', 'mapping', 'none', 'iterable', 'lower', 'upper'].map(
        (test) => `($text) | default(0) is ${test}`,
      ),
      ...[
        'rows[$small].note is defined',
        'm[$word] is undefined',
        '($text).startswith($word)',
        "($text).endswith(('x', 'e'))",
      ],
    ],
  },
  ints: {
    leaves: ['ns', 'nil', '[1, 2, 3,]', '[]'],
    forms: [
      ...[
        '[$int, $int]',
        '$ints + $ints',
        '$ints * $digits',
        '($ints)',
        'range($small, $small) | list',
        'range(9, $small, $small) | list',
      ],
      ...[
        '($ints)[$small:]',
        '($ints)[:$small]',
        '($ints)[$small:$small:$small]',
        '($ints) | sort',
        '($ints) | sort(reverse=$bool)',
      ],
      ...[
        'reverse',
        'unique',
        'select',
        "select('odd')",
        "reject('gt', $int)",
        "select('in', $ints)",
        "map('abs')",
      ].map((name) => `($ints) | ${name} | list`),
      ...[
        "rows | selectattr('team', 'eq', 'red') | map(attribute='gift') | list",
        '($mapping).values() | list',
      ],
      ...[
        "($texts) | map('length') | list",
        "($ints) | batch(2, 0) | map('sum') | list",
        "rows | groupby('team') | map(attribute='list') | map('length') | list",
        "($ints) | slice(3, $small) | map('sum') | list",
      ],
    ],
  },
  texts: {
    leaves: ['ws', "['b', 'a']"],
    forms: [
      ...[
        '[$text, $text]',
        '($text).split()',
        '($text).split($word)',
        '($text).split(none, $digits)',
        '($text).split($word, $small)',
      ],
      ...[
        '($text).splitlines()',
        '($text) | list',
        '($texts) | sort',
        '($texts) | sort(case_sensitive=true)',
        '($texts) | unique | list',
      ],
      ...[
        '($mapping) | list',
        '($mapping).keys() | list',
        "($texts) | map('replace', $word, $word) | list",
        '[($texts) | max]',
      ],
      ...[
        "rows | map(attribute='note', default='-') | list",
        "rows | sort(attribute='team,gift', reverse=$bool) | map(attribute='who') | list",
      ],
      ...[
        "rows | rejectattr('gift') | map(attribute='who') | list",
        "($mapping) | dictsort(by='value') | map('first') | list",
      ],
    ],
  },
  mapping: {
    leaves: ['m', '{}'],
    forms: ["{'a': $int, $word: $int}", 'dict(a=$int, q=$int)', 'dict(m, z=$int)'],
  },

  gap: { leaves: ['', '', ' ', '\n', '  ', '\n  ', ' \n\t', '\n\n', '\r\n'], forms: [] },
  trim: { leaves: ['', '', '', '-', '+'], forms: [] },
  dash: { leaves: ['', '', '-'], forms: [] },
  template: {
    leaves: [
      'word',
      '$gap',
      'a { b } 50%}$gap',
      '-}$gap',
      '#}$gap',
      '$gap{-x',
      '{{ n }}',
      '{{ v | default(0) }}',
    ],
    forms: [
      ...['$template$gap$template', '$template$template$template', '$gap{{$dash $text $dash}}$gap'],
      ...['int', 'number', 'bool', 'ints', 'texts', 'mapping'].map((kind) => `{{ $${kind} }}`),
      '{{ $text if $bool }}',
      '$gap{#$trim a {{ note $trim#}$gap',
      '$gap{%$trim raw $dash%}$gap{{ kept }}$gap{%$trim endraw $trim%}$gap',
      '$gap{%$trim if $bool $trim%}$gap$template$gap{%$trim endif $trim%}$gap',
      '{% if $bool %}$template{% elif $ints %}$gap$template{% else %}$template$gap{% endif %}',
      '$gap{%$trim for v in $ints $trim%}$gap$template$gap{%$trim endfor $trim%}$gap',
      "{% for v in ($ints) if v is odd %}{{ loop.index }}/{{ loop.length }}{{ ',' if not loop.last }}{% else %}$template{% endfor %}",
      "{% for a, b in ($mapping).items() %}{{ a }}={{ b }}{{ loop.cycle('+', '-') }}{{ loop.previtem | default('^') }}$gap{% endfor %}",
      "{% for (team, its) in rows | groupby('team') %}{{ team }}{{ loop.revindex0 }}{% for r in its %}{{ loop.first }}{{ r.who }}{% endfor %}{% endfor %}",
      '{% set v = $int %}$gap$template',
      '{% set v %}$gap$template{% endset %}{{ v | length }}',
      '{% set v, w = $int, $text %}{{ w }}',
      '{% set all = namespace(sum=0) %}{% for i in $ints %}{% set all.sum = all.sum + i %}{% endfor %}{{ all.sum }}',
      "{% macro line(a, b='!') %}$gap{{ a }}{{ b }}{% endmacro %}{{ line($int) }}{{ line($text, b=$word) }}",
    ],
  },
};

/** Source texts that are mostly well typed. `wildness` is the share of parts that take any type. */
export function generate(kind: string, count: number, seed: number, wildness = 0): string[] {
  const random = randomFrom('generate', kind, seed);
  const values = ['int', 'number', 'text', 'bool', 'ints', 'texts', 'mapping'];

  function grow(wanted: string, depth: number): string {
    const isWild = wanted === 'any' || (values.includes(wanted) && random.uniform() < wildness);
    const { leaves, forms } = FORMS[isWild ? random.pick(values) : wanted];
    const isLeaf = depth === 0 || forms.length === 0 || random.uniform() < 0.15;
    return random
      .pick(isLeaf ? leaves : forms)
      .replace(/\$([a-z]+)/g, (_, inner) => grow(inner, Math.max(0, depth - 1)));
  }
  return Array.from({ length: count }, () =>
    grow(kind, random.integer(1, kind === 'template' ? 4 : 3)),
  );
}
