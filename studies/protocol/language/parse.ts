import { suggest } from '../../../core/input/errors.js';
import { cursorOver } from './cursor.js';
import { Fault, LimitFault } from './fault.js';
import { CONSTANTS, DEEPEST, grammarOver } from './grammar.js';
import type { Expression, Macro, Statement, Target } from './syntax.js';
import { expressionTokens, templateTokens, type Token } from './tokens.js';

const BLOCKS = ['if', 'for', 'set', 'macro'];
const TAGS = [...BLOCKS, 'elif', 'else', ...BLOCKS.map((block) => `end${block}`)];

/** A block whose end has not come yet. */
interface Open {
  name: string;
  line: number;
  depth: number;
}

function parserOf(tokens: Token[]) {
  const cursor = cursorOver(tokens);
  const { peek, sees, take, takeA, expect, expectA, entriesTo, fault } = cursor;
  const { expression, selection } = grammarOver(cursor);

  function lastInTag<T>(parsed: T): T {
    expectA('end');
    return parsed;
  }

  /** The statements up to one of the tags that may end the block, which is left to be read. */
  function body(open?: Open, ...endings: string[]): Statement[] {
    const statements: Statement[] = [];
    const depth = (open?.depth ?? 0) + 1;
    if (depth > DEEPEST) {
      throw new LimitFault(`nests more than ${DEEPEST} blocks; split it up`, open?.line);
    }

    for (let token = peek(); token; token = peek()) {
      const { line } = expectA(token.is);
      if (token.is === 'text') statements.push({ is: 'text', line, text: token.value });
      else if (token.is === 'print') statements.push({ is: 'print', line, value: whole() });
      else if (endings.some((tag) => sees(tag))) return statements;
      else statements.push(tag({ name: take(...BLOCKS) ?? refuseTag(open), line, depth }));
    }
    if (!open) return statements;
    throw new Fault(`{% ${open.name} %} is never closed; add {% end${open.name} %}`, open.line);
  }

  function refuseTag(open: Open | undefined): never {
    const name = peek()?.value ?? '';
    if (!TAGS.includes(name)) throw fault(`there is no tag "${name}"; ${suggest(name, TAGS)}`);

    const cure = open ? `close the ${open.name} with {% end${open.name} %} first` : 'remove it';
    throw fault(`{% ${name} %} belongs to no open block; ${cure}`);
  }

  function tag(open: Open): Statement {
    if (open.name === 'if') return branch(open, open.line);
    if (open.name === 'for') return loop(open);
    return open.name === 'set' ? assignment(open) : macro(open);
  }

  /** From within the tag before a block's last part, to past the block's end. */
  function lastPart(open: Open): Statement[] {
    expectA('end');
    const statements = body(open, `end${open.name}`);
    expect(`end${open.name}`);
    return lastInTag(statements);
  }

  function otherwise(open: Open): Statement[] {
    return take('else', `end${open.name}`) === 'else' ? lastPart(open) : lastInTag([]);
  }

  function branch(open: Open, line: number): Statement {
    const head = { line, test: whole(), body: body(open, 'elif', 'else', 'endif') };
    const next = peek(-1)?.line ?? line;
    const rest = take('elif')
      ? [branch({ ...open, depth: open.depth + 1 }, next)]
      : otherwise(open);
    return { is: 'if', ...head, otherwise: rest };
  }

  function loop(open: Open): Statement {
    const target = targets();
    expect('in');
    const head = { line: open.line, target, ...lastInTag(selection()) };
    return { is: 'for', ...head, body: body(open, 'else', 'endfor'), otherwise: otherwise(open) };
  }

  function assignment(open: Open): Statement {
    const place = { line: open.line, target: targets(), ...(take('.') && { attribute: name() }) };
    if (peek()?.is === 'end') return { is: 'set', ...place, body: lastPart(open) };
    if (sees('[') || sees('.')) throw nameIsDue();
    expect('=');

    const value = oneOrMore(expression, (entries): Expression => ({ is: 'tuple', entries }));
    return lastInTag({ is: 'set', ...place, value, body: [] });
  }

  function macro(open: Open): Statement {
    const head = { line: open.line, name: expectA('name').value };
    const parameters: Macro['parameters'] = [];
    expect('(');
    entriesTo(')', () => parameters.push(parameterAfter(parameters)));
    return { is: 'macro', ...head, parameters, body: lastPart(open) };
  }

  function parameterAfter(earlier: Macro['parameters']): Macro['parameters'][number] {
    const own = name();
    if (earlier.some(([other]) => other === own))
      throw fault(`"${own}" is there twice; rename one`);
    if (take('=')) return [own, expression()];
    if (earlier.at(-1)?.[1]) throw fault(`"${own}" follows a default; give it one too`);
    return [own, undefined];
  }

  function oneOrMore<T>(entry: () => T, together: (entries: T[]) => T): T {
    const first = entry();
    const rest: T[] = [];
    while (take(',')) rest.push(entry());
    return rest.length > 0 ? together([first, ...rest]) : first;
  }

  const targets = (): Target => oneOrMore<Target>(target, (entries) => entries);

  function target(): Target {
    if (!take('(')) return name();
    const inner = targets();
    expect(')');
    return inner;
  }

  function name(): string {
    const word = takeA('name')?.value;
    if (word && !CONSTANTS.has(word)) return word;
    throw nameIsDue();
  }

  const nameIsDue = () =>
    fault('a name is due here; to change a value in a loop, use a namespace()');
  const whole = (): Expression => lastInTag(expression());

  return { body, whole };
}

/** A long run of signs such as `not not …` fills the stack before its depth can be counted. */
function withinStack<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof RangeError ? new LimitFault('is nested too deeply; split it up') : error;
  }
}

/** Throws a Fault that names the line. */
export function parseTemplate(source: string): Statement[] {
  return withinStack(parserOf(templateTokens(source)).body);
}

export function parseExpression(source: string): Expression {
  return withinStack(parserOf(expressionTokens(source)).whole);
}
