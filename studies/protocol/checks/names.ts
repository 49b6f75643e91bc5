import { suggest, type Problem } from '../../../core/input/errors.js';
import { FUNCTIONS } from '../language/builtins/functions.js';
import { CONSTANTS } from '../language/grammar.js';
import { WORDS } from '../parsing/file.js';
import type { Formula, Path, Protocol, View } from '../protocol.js';
import { MESSAGE_KEYS, SEAT_KEYS, type Vocabulary } from '../vocabulary.js';
import { referencesIn, type Owner } from './references.js';

const MOST_PROBLEMS = 10;

const EVERYWHERE = ['item', 'seed', 'round'];
const OF_AGENT = ['me', 'heard', 'history', 'neighbours', 'partner'];
const HIDDEN = ['all', 'group', 'neighbours', 'partner', 'records'];
const BUILT_IN = [...new Set([...EVERYWHERE, ...OF_AGENT, ...HIDDEN])];
const KEYWORDS = ['and', 'or', 'not', 'in', 'is', 'if', 'else', 'loop', ...CONSTANTS.keys()];
const RESERVED_KEYS = [...new Set([...SEAT_KEYS, ...MESSAGE_KEYS])];

/** What names can refer to in one cell. */
interface Known extends Vocabulary {
  params: string[];
  roles: string[];
}

/** Why a name that exists cannot be used at a place, if it cannot. */
export function outOfView(name: string, view: View, roles: string[]): string | undefined {
  if (view.isShown && (HIDDEN.includes(name) || roles.includes(name))) {
    return `a model would see "${name}", which is hidden from agents; send a field with "to", or copy what it may know into a variable with "set"`;
  }
  if (!view.hasAgent && OF_AGENT.includes(name)) {
    return `there is no one agent here, so no "${name}"; use a list such as "all", or a set step with "for: all"`;
  }
  if (!view.inMatch && (name === 'group' || name === 'partner')) {
    return `there is a ${name} only inside a match; move this into the steps of one`;
  }
  return undefined;
}

function cureForUnknown(name: string, formula: Formula, known: Known): string {
  const { source, view, path } = formula;
  const words: readonly string[] =
    Object.entries(WORDS).find(([key]) => key === path.at(-1))?.[1] ?? [];
  const isAlone = source.trim() === name;
  const names = [...known.params, ...known.world.keys(), ...known.roles, ...BUILT_IN];

  if (name === 'model')
    return 'give one, as in params: { model: ollama/qwen2.5:7b }, or give the role a script';
  if (isAlone && path.at(-1) === 'model')
    return 'write a model as endpoint/name, or add this name to params';
  if (isAlone && words.length > 0) {
    return suggest(name, [...words, ...(path.at(-1) === 'to' ? known.roles : []), ...known.params]);
  }
  if (known.own.has(name) || SEAT_KEYS.includes(name)) {
    return `it belongs to an agent, so write ${view.hasAgent ? 'me' : 'all'}.${name}`;
  }
  if (known.records.has(name)) return `it is a record, so write records.${name}`;
  if (FUNCTIONS.has(name)) return `it is a function, so write ${name}(…)`;

  const nearest = suggest(name, names);
  if ('template' in formula) return nearest;
  const quoted = isAlone ? `"'${name}'"` : `'${name}'`;
  const asText = `if it is meant as text, write ${quoted}`;
  return nearest.startsWith('did') ? `${nearest} Or ${asText}` : `${asText}, or else ${nearest}`;
}

function nameProblem(name: string, formula: Formula, known: Known): string | undefined {
  if (known.params.includes(name)) return undefined;
  if (!BUILT_IN.includes(name) && !known.roles.includes(name) && !known.world.has(name)) {
    return `"${name}" is unknown; ${cureForUnknown(name, formula, known)}`;
  }
  if (formula.view.isSeating && !['item', 'seed', 'me'].includes(name)) {
    return `"${name}" does not exist yet when agents are seated; use parameters, item and seed`;
  }
  return outOfView(name, formula.view, known.roles);
}

function keyProblem(owner: Owner, key: string, known: Known): string | undefined {
  if (owner === 'message' && known.fields.has(key) && !known.sent.has(key)) {
    return `nobody hears "${key}"; add "to" to that field, as in to: all`;
  }
  // Columns are checked against the data.
  if (owner === 'item') return undefined;

  const [keys, lack] = {
    agent: [[...SEAT_KEYS, ...known.own.keys()], 'no agent has a field or variable'] as const,
    message: [[...MESSAGE_KEYS, ...known.sent], 'no message has a field'] as const,
    records: [[...known.records.keys()], 'no step records'] as const,
  }[owner];
  if (keys.some((name) => name === key)) return undefined;

  const isWorld = owner === 'agent' && known.world.has(key);
  const cure = isWorld
    ? 'that is a variable of the world; for one per agent, add "for: all" to its set step'
    : suggest(key, keys);
  return `${lack} "${key}"; ${cure}`;
}

function clashes(protocol: Protocol, known: Known): Problem[] {
  const taken = new Map([...BUILT_IN, ...KEYWORDS].map((name) => [name, 'a built-in name']));
  const given: (readonly [string, Readonly<Path>, string])[] = [
    ...known.params.map((name) => [name, [name], 'a parameter'] as const),
    ...protocol.roles.map(({ name, path }) => [name, path, 'a role'] as const),
    ...[...known.world].map(([name, path]) => [name, path, 'a variable of the world'] as const),
  ];

  const twice = given.flatMap(([name, path, what]) => {
    const other = name === 'nobody' && what === 'a role' ? 'a word of "to"' : taken.get(name);
    taken.set(name, other ?? what);
    return other
      ? [{ path: [...path], message: `"${name}" is already ${other}; give ${what} another name` }]
      : [];
  });
  const reserved = [...known.own, ...known.world]
    .filter(([name]) => RESERVED_KEYS.includes(name))
    .map(([name, path]) => ({
      path,
      message: `no field or variable may be called "${name}"; rename it`,
    }));
  return reserved.length > 0 ? reserved : twice;
}

function strayScripts({ roles }: Protocol, { fields }: Known): Problem[] {
  return roles
    .flatMap(({ script = [] }) => [...script])
    .filter(([name]) => !fields.has(name))
    .map(([name, { path }]) => ({
      path,
      message: `no ask has a field "${name}"; ${suggest(name, [...fields])}`,
    }));
}

/** Every name that is unknown, hidden, taken or unused, also in a branch that is never reached. */
export function nameProblems(
  protocol: Protocol,
  vocabulary: Vocabulary,
  params: string[],
): Problem[] {
  const known = { ...vocabulary, params, roles: protocol.roles.map(({ name }) => name) };
  const taken = clashes(protocol, known);
  if (taken.length > 0) return taken;

  const problems = new Map<string, Problem>();
  const unused = new Set(params.filter((name) => name !== 'model'));

  for (const formula of protocol.formulas) {
    for (const reference of referencesIn(formula, known.roles)) {
      if ('name' in reference) unused.delete(reference.name);
      if (problems.size >= MOST_PROBLEMS || ('name' in reference && reference.isLocal)) continue;

      const message =
        'name' in reference
          ? nameProblem(reference.name, formula, known)
          : keyProblem(reference.owner, reference.key, known);
      if (message && !problems.has(message))
        problems.set(message, { path: reference.path, message });
    }
  }

  const idle = [...unused].map((name) => ({
    path: [name],
    message: `the protocol never uses this parameter; use it, as in "rounds: ${name}" or {{ ${name} }}, or remove it`,
  }));
  const wrong = [...problems.values(), ...strayScripts(protocol, known)];
  return wrong.length > 0 ? wrong : idle;
}
