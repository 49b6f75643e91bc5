import { counted, excerpt } from '../../../core/values/text.js';
import { Fault, LimitFault } from './fault.js';

export interface Token {
  /** `text` lies between tags. `print` and `statement` open a tag, and `end` closes it. */
  is: 'text' | 'print' | 'statement' | 'end' | 'name' | 'number' | 'string' | 'sign';
  value: string;
  /** From 0. */
  line: number;
}

const MOST_TOKENS = 20_000;
const DEEPEST_BRACKETS = 50;

const SIGNS = '( ) [ ] { } , . : | = + - ~ * / // % ** < > <= >= == !='.split(' ');
const LEXEME =
  /(?<space>\s+)|(?<number>(?<!\.)\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][+-]?\d+)?|\d+)|(?<name>[\p{L}_][\p{L}\p{N}_]*)|(?<text>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|\*\*|\/\/|[<>=!]=|./suy;
const CLOSERS = new Map(Object.entries({ '(': ')', '[': ']', '{': '}' }));
const ESCAPES = new Map(
  Object.entries({ n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v', a: '\x07', '\n': '' }),
);
const CURES = new Map(
  Object.entries({
    '&': 'write "and"',
    '!': 'write "not", or put text in quotes',
    '^': 'write ** for a power',
    '?': 'write "a if condition else b", or put text in quotes',
    "'": 'close the text with another',
    '"': 'close the text with another',
  }),
);

function unescaped(literal: string): string {
  const escape = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|(.))/gs;
  return literal.slice(1, -1).replace(escape, (whole, short?: string, long?: string, sign = '') => {
    const code = short ?? long;
    if (code) return String.fromCharCode(parseInt(code, 16));
    return `\\'"`.includes(sign) ? sign : (ESCAPES.get(sign) ?? whole);
  });
}

function scanner(source: string) {
  const tokens: Token[] = [];
  let [at, line] = [0, 0];

  function skip(length: number): string {
    const skipped = source.slice(at, (at += length));
    line += skipped.split('\n').length - 1;
    return skipped;
  }

  function match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    return pattern.exec(source);
  }

  function add(is: Token['is'], value = '', on = line): void {
    if (tokens.push({ is, value, line: on }) <= MOST_TOKENS) return;

    const most = counted(MOST_TOKENS, 'name or sign', 'names and signs');
    throw new LimitFault(`has more than ${most}; move long lists into params`);
  }

  /** Reads an expression, and passes what ends it. False if the source ends first. */
  function expression(end?: RegExp): boolean {
    const open: string[] = [];

    for (let lexeme = match(LEXEME); lexeme; lexeme = match(LEXEME)) {
      const ending = end && open.length === 0 && match(end);
      if (ending) return Boolean(skip(ending[0].length));

      const [sign] = lexeme;
      const { space, number, name, text } = lexeme.groups ?? {};
      if (number) add('number', number.replaceAll('_', ''));
      else if (name) add('name', name);
      else if (text) add('string', unescaped(text));
      else if (!space) add('sign', checked(sign, open));
      skip(sign.length);
    }
    if (open.length > 0)
      throw new Fault(`a "${open.at(-1)}" is missing; close every bracket`, line);
    return false;
  }

  function checked(sign: string, open: string[]): string {
    const closer = CLOSERS.get(sign);
    if (closer) open.push(closer);
    if (open.length > DEEPEST_BRACKETS) {
      throw new LimitFault(`nests more than ${DEEPEST_BRACKETS} brackets; split it up`, line);
    }

    const due = ')]}'.includes(sign) ? open.pop() : sign;
    if (due !== sign) {
      const cure = due ? `a "${due}" must come first` : 'a tag ends in }} or %}';
      throw new Fault(`"${sign}" closes nothing; ${cure}`, line);
    }
    if (SIGNS.includes(sign)) return sign;
    throw new Fault(
      `${sign} has no meaning here; ${CURES.get(sign) ?? 'put text in quotes'}`,
      line,
    );
  }

  return { tokens, skip, match, add, expression, at: () => at, line: () => line };
}

export function expressionTokens(source: string): Token[] {
  const scan = scanner(source);
  scan.expression();
  scan.add('end');
  return scan.tokens;
}

const OPENING = /\{(?<kind>[{%#])(?<sign>[-+]?)(?<raw>(?<=%[-+]?)\s*raw\s*(?:-%\}\s*|%\}))?/g;
const END_OF_RAW = /\{%(?<sign>[-+]?)\s*endraw\s*(?:\+%\}|-%\}\s*|%\}\n?)/g;
const END_OF_COMMENT = /\+#\}|-#\}\s*|#\}\n?/g;
const END_OF_STATEMENT = /\+%\}|-%\}\s*|%\}\n?/y;
const END_OF_EXPRESSION = /-\}\}\s*|\}\}/y;

/** A template, with `trim_blocks` and `lstrip_blocks`. */
export function templateTokens(written: string): Token[] {
  const source = written.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  const scan = scanner(source);

  function textBefore({ index, groups: { kind, sign } = {} }: RegExpExecArray): void {
    const beginsLine = scan.at() === 0 || source[scan.at() - 1] === '\n';
    const text = scan.skip(index - scan.at());
    const lastLine = text.lastIndexOf('\n') + 1;
    const isIndent = (beginsLine || lastLine > 0) && text.slice(lastLine).trim() === '';

    if (sign === '-') scan.add('text', text.trimEnd());
    else scan.add('text', kind !== '{' && !sign && isIndent ? text.slice(0, lastLine) : text);
  }

  for (let tag = scan.match(OPENING); tag; tag = scan.match(OPENING)) {
    textBefore(tag);
    const { kind, raw } = tag.groups ?? {};
    const [line, start] = [scan.line(), excerpt(source.slice(tag.index, tag.index + 80), 30)];
    const unclosed = (end: string): Fault =>
      new Fault(`"${start}" is never closed; add ${end}`, line);
    scan.skip(tag[0].length);

    if (raw || kind === '#') {
      const end = scan.match(raw ? END_OF_RAW : END_OF_COMMENT);
      if (!end) throw unclosed(raw ? '{% endraw %}' : '#}');
      if (raw) textBefore(end);
      scan.skip(end.index + end[0].length - scan.at());
    } else {
      const isStatement = kind === '%';
      scan.add(isStatement ? 'statement' : 'print');
      if (!scan.expression(isStatement ? END_OF_STATEMENT : END_OF_EXPRESSION)) {
        throw unclosed(isStatement ? '%}' : '}}');
      }
      scan.add('end', '', line);
    }
  }
  scan.add('text', source.slice(scan.at()));
  return scan.tokens;
}
