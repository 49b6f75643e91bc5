import { counted } from '../../../core/values/text.js';
import { bound, type Builtin, type Parameter } from './builtins/builtin.js';
import { evaluate, type Scope } from './evaluate.js';
import { Fault, LimitFault } from './fault.js';
import { spend } from './meter.js';
import { joinEach, textOf } from './print.js';
import type { Macro, Statement, Target } from './syntax.js';
import { asList, Entity, Missing, truthy, type Value } from './value.js';

const DEEPEST_MACROS = 20;

/** A scope with names of its own. As in Jinja, a loop or a macro opens one and an `if` does not. */
interface Frame extends Scope {
  names: Map<string, Value>;
  macros: Map<string, Builtin>;
  /** How many macros are running. */
  calls: { depth: number };
}

function frameIn(outer: Scope, calls: Frame['calls']): Frame {
  const names = new Map<string, Value>();
  const macros = new Map<string, Builtin>();
  spend(5);

  return {
    names,
    macros,
    calls,
    random: outer.random,
    macro: (name) => macros.get(name) ?? outer.macro?.(name),
    lookUp(name) {
      const own = names.get(name);
      return own === undefined ? outer.lookUp(name) : own;
    },
  };
}

function assign(frame: Frame, target: Target, value: Value): void {
  if (typeof target === 'string') return void frame.names.set(target, value);

  const entries = asList(value);
  if (entries.length !== target.length) {
    const given = counted(entries.length, 'value');
    throw new Fault(
      `cannot unpack ${given} into ${target.length} names; for a mapping, use .items()`,
    );
  }
  target.forEach((part, at) => assign(frame, part, entries[at] ?? null));
}

function loopOf(entries: Value[], at: number): Entity {
  const { length } = entries;
  const neighbour = (step: number): Value => {
    const entry = entries[at + step];
    return entry === undefined ? new Missing(() => 'the loop has no such neighbour here') : entry;
  };
  const fields = {
    index: at + 1,
    index0: at,
    revindex: length - at,
    revindex0: length - at - 1,
    first: at === 0,
    last: at === length - 1,
    length,
    previtem: neighbour(-1),
    nextitem: neighbour(1),
  };
  spend(10);
  return new Entity('loop', Object.entries(fields));
}

function loop(node: Extract<Statement, { is: 'for' }>, frame: Frame): string {
  const frameFor = (entry: Value): Frame => {
    const inner = frameIn(frame, frame.calls);
    assign(inner, node.target, entry);
    return inner;
  };
  const { test } = node;
  const all = asList(evaluate(node.of, frame));
  const entries = test ? all.filter((entry) => truthy(evaluate(test, frameFor(entry)))) : all;
  if (entries.length === 0) return block(node.otherwise, frameIn(frame, frame.calls));

  function pass([at, entry]: [number, Value]): string {
    const inner = frameFor(entry);
    inner.names.set('loop', loopOf(entries, at));
    return block(node.body, inner);
  }
  return joinEach(entries.entries(), pass, '');
}

function set(node: Extract<Statement, { is: 'set' }>, frame: Frame): void {
  const { target, attribute } = node;
  const value = node.value
    ? evaluate(node.value, frame)
    : block(node.body, frameIn(frame, frame.calls));
  if (attribute === undefined) return assign(frame, target, value);

  const namespace = frame.lookUp(String(target));
  if (!(namespace instanceof Entity) || namespace.kind !== 'namespace') {
    throw new Fault(`a template cannot change ${target}.${attribute}; use a set step`);
  }
  namespace.set(attribute, value);
}

function macroOf({ name, parameters, body }: Macro, frame: Frame): Builtin {
  const unset = new Missing(() => `the macro ${name} lacks an argument`);
  const open = parameters.map(([parameter]): Parameter => [parameter, unset]);

  return (use) => {
    const inner = frameIn(frame, frame.calls);
    const values = bound(open, use);
    for (const [at, [parameter, otherwise]] of parameters.entries()) {
      const given = values[at] ?? null;
      inner.names.set(parameter, given === unset && otherwise ? evaluate(otherwise, inner) : given);
    }

    if (++frame.calls.depth > DEEPEST_MACROS) {
      throw new LimitFault(`macros call each other more than ${DEEPEST_MACROS} deep; use a loop`);
    }
    const text = block(body, inner);
    frame.calls.depth--;
    return text;
  };
}

function statement(node: Statement, frame: Frame): string {
  switch (node.is) {
    case 'text':
      return node.text;
    case 'print':
      return textOf(evaluate(node.value, frame));
    case 'if':
      return block(truthy(evaluate(node.test, frame)) ? node.body : node.otherwise, frame);
    case 'for':
      return loop(node, frame);
    case 'set':
      set(node, frame);
      return '';
    case 'macro':
      frame.macros.set(node.name, macroOf(node, frame));
      return '';
  }
}

function block(nodes: Statement[], frame: Frame): string {
  function located(node: Statement): string {
    try {
      return statement(node, frame);
    } catch (error) {
      if (error instanceof Fault) error.line ??= node.line;
      throw error;
    }
  }
  return joinEach(nodes, located, '');
}

/** Throws a Fault that names the line. */
export function render(template: Statement[], scope: Scope): string {
  return block(template, frameIn(scope, { depth: 0 }));
}
