import { suggest } from '../../../core/input/errors.js';
import type { Label, Random } from '../../../core/values/random.js';
import { lookUp, slice } from './access.js';
import type { Builtin } from './builtins/builtin.js';
import { FILTERS } from './builtins/filters.js';
import { FUNCTIONS } from './builtins/functions.js';
import { METHODS } from './builtins/methods.js';
import { TESTS } from './builtins/tests.js';
import { Fault, LimitFault } from './fault.js';
import { allowText, spend } from './meter.js';
import { COMPARISONS, OPERATORS } from './operators.js';
import type { Expression } from './syntax.js';
import { asKey, asNumber, finite, isFilled, Missing, truthy, tuple, type Value } from './value.js';

/** All that an expression can reach. */
export interface Scope {
  lookUp(name: string): Value;
  /** The same stream each time that it is given the same labels. */
  random(...labels: Label[]): Random;
  macro?(name: string): Builtin | undefined;
}

type Applied = Extract<Expression, { site: number }>;

const BUILTINS = { call: FUNCTIONS, filter: FILTERS, test: TESTS, method: METHODS };

const BLANK = new Missing(() => 'an "if" without "else" gives no value; add the "else"', 'blank');

export function builtinOf({ is, name }: Applied): Builtin {
  const builtin = BUILTINS[is].get(name);
  if (builtin) return builtin;

  let cure = suggest(name, [...BUILTINS[is].keys()]);
  if (is === 'call' && FILTERS.has(name)) cure = `it is a filter, so write x | ${name}`;
  if (is === 'filter' && FUNCTIONS.has(name)) cure = `it is a function, so write ${name}(x)`;
  if (name === 'append') cure = 'values never change, so set the variable to list + [entry]';
  throw new Fault(`there is no ${is === 'call' ? 'function' : is} "${name}"; ${cure}`);
}

function apply(node: Applied, scope: Scope): Value {
  const macro = node.is === 'call' ? scope.macro?.(node.name) : undefined;
  const given = node.is === 'call' ? node.values : [node.of, ...node.values];
  const values = given.map((value) => evaluate(value, scope));
  const named = new Map(node.named.map(([name, value]) => [name, evaluate(value, scope)]));
  const use = { values, named, random: () => scope.random(node.name, node.site) };
  if (macro) return macro(use);

  const builtin = builtinOf(node);
  try {
    const result = builtin(use);
    // Changing a text's case can make it longer.
    if (typeof result === 'string' && result !== values[0]) allowText(result.length);
    return result;
  } catch (error) {
    if (error instanceof Fault && !(error instanceof LimitFault))
      error.message = `${node.name}: ${error.message}`;
    throw error;
  }
}

function unary(operator: string, value: Value): Value {
  if (operator === 'not') return !truthy(value);
  return finite(operator === '-' ? -asNumber(value) : asNumber(value));
}

function binary(node: Extract<Expression, { is: 'binary' }>, scope: Scope): Value {
  const left = evaluate(node.left, scope);
  const operate = OPERATORS.get(node.operator);
  if (operate) return operate(left, evaluate(node.right, scope));

  if (node.operator === 'or') return isFilled(left) ? left : evaluate(node.right, scope);
  return truthy(left) ? evaluate(node.right, scope) : left;
}

function comparison(node: Extract<Expression, { is: 'comparison' }>, scope: Scope): boolean {
  let left = evaluate(node.first, scope);

  return node.links.every(([operator, next]) => {
    const right = evaluate(next, scope);
    const holds = COMPARISONS.get(operator)?.(left, right);
    left = right;
    return holds;
  });
}

/** Throws a Fault. */
export function evaluate(node: Expression, scope: Scope): Value {
  const valueOf = (part: Expression): Value => evaluate(part, scope);
  spend(1);

  switch (node.is) {
    case 'literal':
      return node.value;
    case 'name':
      return scope.lookUp(node.name);
    case 'list':
      return node.entries.map(valueOf);
    case 'tuple':
      return tuple(node.entries.map(valueOf));
    case 'mapping':
      return new Map(node.entries.map(([key, value]) => [asKey(valueOf(key)), valueOf(value)]));
    case 'lookup':
      return lookUp(valueOf(node.of), valueOf(node.key));
    case 'slice':
      return slice(valueOf(node.of), node.bounds.map(valueOf));
    case 'unary':
      return unary(node.operator, valueOf(node.of));
    case 'binary':
      return binary(node, scope);
    case 'comparison':
      return comparison(node, scope);
    case 'conditional':
      if (truthy(valueOf(node.test))) return valueOf(node.then);
      return node.otherwise ? valueOf(node.otherwise) : BLANK;
    default:
      return apply(node, scope);
  }
}
