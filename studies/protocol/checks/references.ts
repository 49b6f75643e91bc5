import { builtinOf } from '../language/evaluate.js';
import { Fault } from '../language/fault.js';
import { partsOf, type Expression, type Statement, type Target } from '../language/syntax.js';
import type { Formula, Path } from '../protocol.js';
import { at } from '../refusal.js';

export type Owner = 'agent' | 'message' | 'item' | 'records';

/** A name that a formula reads, or a key that it reads of something whose keys are known. */
export type Reference = { path: Path } & (
  | { name: string; /** The template has set a name like it. */ isLocal: boolean }
  | { owner: Owner; key: string }
);

/** What an expression is known to give, without evaluating it. */
type Kind = { owner: Owner; isList: boolean } | undefined;

const one = (owner: Owner): Kind => ({ owner, isList: false });
const many = (owner: Owner): Kind => ({ owner, isList: true });

const BUILT_IN = new Map([
  ['me', one('agent')],
  ['partner', one('agent')],
  ['all', many('agent')],
  ['group', many('agent')],
  ['neighbours', many('agent')],
  ['heard', many('message')],
  ['history', many('message')],
  ['item', one('item')],
  ['records', one('records')],
]);
const KEEPS_ENTRIES = ['list', 'reverse', 'sort', 'selectattr', 'rejectattr', 'unique', 'shuffle'];
const TAKES_ONE = ['first', 'last', 'random', 'pick', 'min', 'max'];

function entryOf(kind: Kind): Kind {
  return kind?.isList ? one(kind.owner) : undefined;
}

function textIn(node: Expression | undefined): string | undefined {
  return node?.is === 'literal' && typeof node.value === 'string' ? node.value : undefined;
}

/** Refuses a function, filter, test or method that does not exist. */
export function referencesIn(formula: Formula, roles: string[]): Reference[] {
  const found: Reference[] = [];
  const macros = new Set<string>();
  let line: number | undefined;
  const here = (): Path => (line === undefined ? formula.path : [...formula.path, line]);

  function keyRead(of: Kind, key: string | undefined): void {
    if (of && key !== undefined) found.push({ path: here(), owner: of.owner, key });
  }

  function read(node: Expression, locals: Map<string, Kind>): Kind {
    const [first] = partsOf(node).map((part) => read(part, locals));

    switch (node.is) {
      case 'name': {
        const { name } = node;
        found.push({ path: here(), name, isLocal: locals.has(name) });
        if (locals.has(name)) return locals.get(name);
        return roles.includes(name) ? many('agent') : BUILT_IN.get(name);
      }
      case 'lookup':
        keyRead(first, textIn(node.key));
        // A computed key of a list may be a place in it or a name of its entries.
        return node.key.is === 'unary' || (node.key.is === 'literal' && !textIn(node.key))
          ? entryOf(first)
          : undefined;
      case 'slice':
        return first;
      case 'call':
      case 'filter':
      case 'method':
      case 'test': {
        if (node.is !== 'call' || !macros.has(node.name)) builtinOf(node);
        const path = node.name.endsWith('attr')
          ? node.values[0]
          : new Map(node.named).get('attribute');
        keyRead(entryOf(first), textIn(path)?.split(/[.,]/)[0]);

        if (KEEPS_ENTRIES.includes(node.name)) return first?.isList ? first : undefined;
        return TAKES_ONE.includes(node.name) ? entryOf(first) : undefined;
      }
      default:
        return undefined;
    }
  }

  function bind(target: Target, kind: Kind, locals: Map<string, Kind>): void {
    if (typeof target === 'string') locals.set(target, kind);
    else for (const part of target) bind(part, undefined, locals);
  }

  function visit(node: Statement, locals: Map<string, Kind>): void {
    line = node.line;
    if (node.is === 'print') read(node.value, locals);

    if (node.is === 'if') {
      read(node.test, locals);
      walk([...node.body, ...node.otherwise], locals);
    } else if (node.is === 'for') {
      const inner = new Map(locals);
      bind(node.target, entryOf(read(node.of, locals)), inner);
      if (node.test) read(node.test, inner);
      walk(node.body, inner.set('loop', undefined));
      walk(node.otherwise, new Map(locals));
    } else if (node.is === 'set') {
      const kind = node.value && read(node.value, locals);
      walk(node.body, new Map(locals));
      // A name that is set twice may hold either value.
      if (!node.attribute)
        bind(node.target, locals.has(String(node.target)) ? undefined : kind, locals);
    } else if (node.is === 'macro') {
      macros.add(node.name);
      const inner = new Map(locals);
      for (const [name, otherwise] of node.parameters) {
        if (otherwise) read(otherwise, inner);
        inner.set(name, undefined);
      }
      walk(node.body, inner);
    }
  }

  function walk(nodes: Statement[], locals: Map<string, Kind>): void {
    for (const node of nodes) visit(node, locals);
  }

  at(formula.path, () => {
    try {
      if ('expression' in formula) read(formula.expression, new Map());
      if ('template' in formula) walk(formula.template, new Map());
    } catch (error) {
      if (error instanceof Fault) error.line = line;
      throw error;
    }
  });
  return found;
}

/** The names that they may read. */
export function namesIn(formulas: Formula[], roles: string[]): Set<string> {
  const references = formulas.flatMap((formula) => referencesIn(formula, roles));
  return new Set(references.flatMap((reference) => ('name' in reference ? [reference.name] : [])));
}
