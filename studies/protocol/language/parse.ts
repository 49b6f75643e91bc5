import { parse } from '@huggingface/jinja';
import { suggest } from '../../../core/input/errors.js';
import { counted } from '../../../core/values/text.js';
import { Fault, LimitFault } from './fault.js';
import type { Node } from './library-tree.js';
import { respelt } from './respell.js';
import { statementsOf } from './statements-of.js';
import type { Expression, Statement } from './syntax.js';
import { expressionTokens, templateTokens, type Token } from './tokens.js';

const MOST_TOKENS = 20_000;
const DEEPEST_BRACKETS = 50;

const BLOCKS = ['if', 'for', 'set', 'macro'];
const TAGS = [...BLOCKS, 'elif', 'else', ...BLOCKS.map((block) => `end${block}`)];

function checkSize(tokens: Token[]): void {
  if (tokens.length > MOST_TOKENS) {
    const most = counted(MOST_TOKENS, 'name or sign', 'names and signs');
    throw new LimitFault(`has more than ${most}; move long lists into params`);
  }
  let depth = 0;
  for (const { type, line } of tokens) {
    depth += Number(type.startsWith('Open')) - Number(type.startsWith('Close'));
    if (depth > DEEPEST_BRACKETS) {
      throw new LimitFault(`nests more than ${DEEPEST_BRACKETS} brackets; split it up`, line);
    }
  }
}

/** The parser does not say which block was left open. */
function checkBlocks(tokens: Token[]): void {
  const open: Token[] = [];

  for (const [at, tag] of tokens.entries()) {
    if (tokens[at - 1]?.type !== 'OpenStatement') continue;
    const { value: name, line } = tag;
    if (!TAGS.includes(name))
      throw new Fault(`there is no tag "${name}"; ${suggest(name, TAGS)}`, line);

    const inner = open.at(-1)?.value;
    const fitting = { if: ['elif', 'else', 'endif'], for: ['else', 'endfor'] }[inner ?? ''];
    if (BLOCKS.includes(name)) {
      if (name !== 'set' || tokens[at + 2]?.type === 'CloseStatement') open.push(tag);
    } else if (!(fitting ?? [`end${inner}`]).includes(name)) {
      const cure = inner ? `close the ${inner} with {% end${inner} %} first` : 'remove it';
      throw new Fault(`{% ${name} %} belongs to no open block; ${cure}`, line);
    } else if (name.startsWith('end')) {
      open.pop();
    }
  }
  const last = open.at(-1);
  if (last) {
    throw new Fault(`{% ${last.value} %} is never closed; add {% end${last.value} %}`, last.line);
  }
}

function unexpected(token: Token | undefined): Fault {
  if (!token?.value)
    return new Fault('the expression is incomplete; add what is missing at its end', token?.line);

  const cure =
    token.value === '=' ? 'compare with ==' : 'check the expression, and put text in quotes';
  return new Fault(`"${token.value}" is not expected here; ${cure}`, token.line);
}

function treeOf(written: Token[]): Statement[] {
  checkSize(written);
  checkBlocks(written);
  const tokens = respelt(written);

  // The parser's errors have no position, so it is taken from the last token that was looked at.
  let last = 0;
  const watched = new Proxy(tokens, {
    get(list, key) {
      if (typeof key === 'string' && /^\d/.test(key)) last = Number(key);
      return Reflect.get(list, key);
    },
  });

  let program: { body: Node[] };
  try {
    program = parse(watched);
  } catch (error) {
    if (error instanceof RangeError) throw new LimitFault('is nested too deeply; split it up');
    throw unexpected(tokens[last]);
  }
  return statementsOf(program.body);
}

/** Throws a Fault that names the line. */
export function parseTemplate(source: string): Statement[] {
  return treeOf(templateTokens(source));
}

export function parseExpression(source: string): Expression {
  const [statement] = treeOf(expressionTokens(source));
  if (statement?.is === 'text') return { is: 'literal', value: statement.text };
  if (statement?.is === 'print') return statement.value;
  throw unexpected(undefined);
}
