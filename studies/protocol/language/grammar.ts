import type { Cursor } from './cursor.js';
import { LimitFault } from './fault.js';
import { COMPARISONS } from './operators.js';
import { partsOf, type Arguments, type Expression } from './syntax.js';
import { finite, type Key } from './value.js';

export const DEEPEST = 100;

export const CONSTANTS = new Map<string, Key>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);

const KEYWORDS = ['and', 'or', 'not', 'in', 'is', 'if', 'else'];

const literal = (value: Key): Expression => ({ is: 'literal', value });

function fits(node: Expression, levels: number): boolean {
  return levels > 0 && partsOf(node).every((part) => fits(part, levels - 1));
}

interface Grammar {
  expression(): Expression;
  /** An `if` without `else` is left apart, since a loop takes it for a filter. */
  selection(): { of: Expression; test?: Expression };
}

/** Jinja2's expressions, with a function for each level of precedence, from the loosest. */
export function grammarOver(cursor: Cursor): Grammar {
  const { peek, sees, take, takeA, expect, expectA, entriesTo, fault } = cursor;
  const sites = new Map<string, number>();

  function shallow(node: Expression): Expression {
    if (fits(node, DEEPEST)) return node;
    throw new LimitFault(`nests more than ${DEEPEST} operations; split it up`, peek()?.line);
  }

  function expression(): Expression {
    const { of, test } = selection();
    return test ? { is: 'conditional', then: of, test } : of;
  }

  function selection(): { of: Expression; test?: Expression } {
    const of = disjunction();
    if (!take('if')) return { of };

    const test = disjunction();
    if (!take('else')) return { of, test };
    return { of: shallow({ is: 'conditional', then: of, test, otherwise: expression() }) };
  }

  function chain(operators: string[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator = take(...operators); operator; operator = take(...operators)) {
      left = { is: 'binary', operator, left, right: operand() };
    }
    return left;
  }

  const disjunction = (): Expression => shallow(chain(['or'], conjunction));
  const conjunction = (): Expression => chain(['and'], negation);

  function negation(): Expression {
    return take('not') ? { is: 'unary', operator: 'not', of: negation() } : comparison();
  }

  function comparison(): Expression {
    const first = sum();
    const links: [string, Expression][] = [];
    for (let sign = take(...COMPARISONS.keys()); sign; sign = take(...COMPARISONS.keys())) {
      links.push([sign, sum()]);
    }
    return links.length > 0 ? { is: 'comparison', first, links } : first;
  }

  const sum = (): Expression => chain(['+', '-'], concatenation);
  const concatenation = (): Expression => chain(['~'], product);
  const product = (): Expression => chain(['*', '/', '//', '%'], power);
  const power = (): Expression => chain(['**'], filtered);

  function filtered(): Expression {
    let of = signed();
    for (let sign = take('|', 'is'); sign; sign = take('|', 'is')) {
      of = sign === 'is' ? tested(of) : { is: 'filter', of, ...use(expectA('name').value) };
      if (sees('[') && cursor.isLenient) return of;
      if (sees('.') || sees('[')) {
        throw fault('put a filter in brackets to look into its result, as in (x | sort)[0]');
      }
    }
    if (!beginsValue()) return of;

    const cure = sees('for')
      ? 'Jinja has no comprehensions, so use the filters map, select and selectattr'
      : 'put text in quotes, as in "\'some words\'", or add the operator or comma';
    throw fault(`"${peek()?.value}" cannot follow "${peek(-1)?.value}"; ${cure}`);
  }

  function beginsValue(): boolean {
    const kind = peek()?.is;
    if (kind === 'name') return !KEYWORDS.some((word) => sees(word));
    return kind === 'number' || kind === 'string' || sees('[') || sees('{');
  }

  function tested(of: Expression): Expression {
    const isNegated = take('not');
    const name = takeA('name')?.value;
    if (!name) throw fault('"is" needs a test, as in "is defined"; compare with == or !=');

    const hasBareArgument = beginsValue();
    const test: Expression = { is: 'test', of, ...use(name) };
    if (hasBareArgument) test.values.push(accessed());
    return isNegated ? { is: 'unary', operator: 'not', of: test } : test;
  }

  function signed(): Expression {
    const operator = take('-', '+');
    return operator ? { is: 'unary', operator, of: signed() } : accessed();
  }

  function accessed(): Expression {
    let of = atom();
    for (let sign = take('.', '['); sign; sign = take('.', '[')) {
      of = sign === '.' ? attribute(of) : subscript(of);
    }
    if (sees('(')) throw fault('only a function or a method can be called; write * to multiply');
    return of;
  }

  function attribute(of: Expression): Expression {
    if (peek()?.is === 'number') return { is: 'lookup', of, key: atom() };

    const name = expectA('name').value;
    if (sees('(')) return { is: 'method', of, ...use(name) };
    return { is: 'lookup', of, key: literal(name) };
  }

  function subscript(of: Expression): Expression {
    const key = sees(':') ? literal(null) : expression();
    if (take(']')) return { is: 'lookup', of, key };

    const bound = () => (take(':') && !sees(':') && !sees(']') ? expression() : literal(null));
    const bounds = [key, bound(), bound()];
    expect(']');
    return { is: 'slice', of, bounds };
  }

  function atom(): Expression {
    if (take('(')) return bracketed();
    if (take('[')) return { is: 'list', entries: entriesTo(']', expression) };
    if (take('{')) return { is: 'mapping', entries: entriesTo('}', pair) };
    if (peek()?.is === 'number') return literal(finite(Number(expectA('number').value)));
    if (peek()?.is === 'string') return literal(adjacentStrings());

    const name = expectA('name').value;
    if (sees('(')) return { is: 'call', ...use(name) };
    const constant = CONSTANTS.get(name);
    return constant === undefined ? { is: 'name', name } : literal(constant);
  }

  function bracketed(): Expression {
    let hasComma = false;
    const entries = entriesTo(')', () => {
      const entry = expression();
      hasComma ||= sees(',');
      return entry;
    });
    return (!hasComma && entries[0]) || { is: 'tuple', entries };
  }

  function pair(): [Expression, Expression] {
    const key = expression();
    expect(':');
    return [key, expression()];
  }

  function adjacentStrings(): string {
    let text = '';
    while (peek()?.is === 'string') text += expectA('string').value;
    return text;
  }

  /** A name that is applied, with its arguments if brackets follow. */
  function use(name: string): { name: string; site: number } & Arguments {
    const site = sites.get(name) ?? 0;
    sites.set(name, site + 1);

    const given: Arguments = { values: [], named: [] };
    if (take('(')) entriesTo(')', () => addArgument(given));
    return { name, site, ...given };
  }

  function addArgument({ values, named }: Arguments): void {
    if (sees('*') || sees('**')) throw fault('arguments cannot be unpacked; write them out');

    if (sees('=', 1)) {
      const name = expectA('name').value;
      expect('=');
      named.push([name, expression()]);
    } else if (named.length > 0) {
      throw fault('an argument without a name follows one with a name; move it forward');
    } else {
      values.push(expression());
    }
  }

  return { expression, selection };
}
