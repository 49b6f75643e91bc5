// What a protocol's own words say of its measures, before any episode is played.
import { groups, rollup } from 'd3-array';
import type { Measure } from '../../core/study/analysis.js';
import { SHARE, spanning, type Range } from '../../core/study/range.js';
import { digest } from '../../core/values/hash.js';
import { referencesIn } from './checks/references.js';
import { textOf } from './language/print.js';
import { partsOf, type Expression } from './language/syntax.js';
import { programOf, type Params, type Program } from './params.js';
import {
  isPrivate,
  stepsOf,
  type AskStep,
  type Assignments,
  type Field,
  type Formula,
} from './protocol.js';

/** What these give lies within what they are given. */
const WITHIN = ['mean', 'median', 'min', 'max', 'mode', 'first', 'last', 'list'];
const SHARES = ['share', 'any', 'all'];
const AGENTS = ['all', 'me', 'group', 'partner'];

/** An empty list is a value that is missing, and an undefined entry one that could be anything. */
type Ranges = (Range | undefined)[];
const ANY: Ranges = [undefined];

/** Where each name gets its values. */
interface Sources {
  program: Program;
  world: Assignments;
  own: Assignments;
  records: Assignments;
  asks: AskStep[];
  fields: Field[];
}

function sourcesOf(program: Program): Sources {
  const { protocol } = program;
  const steps = stepsOf(protocol);
  const sets = steps.filter((step) => step.kind === 'set');
  const asks = steps.filter((step) => step.kind === 'ask');

  return {
    program,
    world: [...protocol.world, ...sets.flatMap(({ who, values }) => (who ? [] : values))],
    own: [
      ...protocol.roles.flatMap(({ vars }) => vars),
      ...sets.flatMap(({ who, values }) => (who ? values : [])),
    ],
    records: steps.flatMap((step) => (step.kind === 'record' ? step.values : [])),
    asks,
    fields: asks.flatMap(({ fields }) => fields),
  };
}

const formulasOf = (all: Assignments, name: string): Formula[] =>
  all.flatMap(([key, formula]) => (key === name ? formula : []));

const keyOf = ({ key }: Extract<Expression, { is: 'lookup' }>): string | undefined =>
  key.is === 'literal' && typeof key.value === 'string' ? key.value : undefined;

function ofConstant(value: unknown): Ranges {
  if (value === null) return [];
  if (typeof value === 'boolean') return [SHARE];
  return typeof value === 'number' ? [[value, value]] : ANY;
}

/** The range of some formulas' values, or of their entries where they are lists. */
function rangeOf(
  formulas: Formula[],
  { program, world, own, records, fields }: Sources,
): Range | undefined {
  const known = new Map<Formula, Ranges>();

  function ofFormula(formula: Formula): Ranges {
    if (!('expression' in formula))
      return 'constant' in formula ? ofConstant(formula.constant) : ANY;

    if (!known.has(formula)) {
      // That is its range for as long as it turns out to rest on itself.
      known.set(formula, ANY);
      const found = of(formula.expression);
      known.set(formula, found.length === 0 ? [] : [spanning(found)]);
    }
    return known.get(formula) ?? ANY;
  }

  function ofField({ type, min, max, otherwise }: Field): Ranges {
    const standIn = otherwise ? ofFormula(otherwise) : [];
    if (type === 'boolean') return [SHARE, ...standIn];
    const isNumber = type === 'integer' || type === 'number';
    return isNumber && min && max ? [...ofFormula(min), ...ofFormula(max), ...standIn] : ANY;
  }

  function isAgents(node: Expression): boolean {
    if (node.is === 'name') return [...AGENTS, ...program.roles].includes(node.name);
    return (node.is === 'slice' || (node.is === 'lookup' && !keyOf(node))) && isAgents(node.of);
  }

  function ofLookup(node: Extract<Expression, { is: 'lookup' }>): Ranges {
    const key = keyOf(node);
    if (key === undefined) return of(node.of);
    if (node.of.is === 'name' && node.of.name === 'records')
      return formulasOf(records, key).flatMap(ofFormula);

    const [variables, asked] = [formulasOf(own, key), fields.filter(({ name }) => name === key)];
    if (!isAgents(node.of) || variables.length + asked.length === 0) return ANY;
    return [...variables.flatMap(ofFormula), ...asked.flatMap(ofField)];
  }

  function of(node: Expression): Ranges {
    switch (node.is) {
      case 'literal':
        return ofConstant(node.value);
      case 'name': {
        const set = formulasOf(world, node.name);
        if (set.length > 0) return set.flatMap(ofFormula);
        return program.params.has(node.name) ? ofConstant(program.params.get(node.name)) : ANY;
      }
      case 'comparison':
      case 'test':
        return [SHARE];
      case 'unary':
        if (node.operator === 'not') return [SHARE];
        return of(node.of).map((it) => (it && node.operator === '-' ? [-it[1], -it[0]] : it));
      case 'binary':
        return ['and', 'or'].includes(node.operator) ? partsOf(node).flatMap(of) : ANY;
      case 'conditional':
        return [...of(node.then), ...(node.otherwise ? of(node.otherwise) : [])];
      case 'list':
        return node.entries.flatMap(of);
      case 'slice':
        return of(node.of);
      case 'lookup':
        return ofLookup(node);
      case 'call':
      case 'filter':
        if (SHARES.includes(node.name)) return [SHARE];
        return WITHIN.includes(node.name) && node.named.length === 0
          ? partsOf(node).flatMap(of)
          : ANY;
      default:
        return ANY;
    }
  }

  const range = spanning(formulas.flatMap(ofFormula));
  return range && range[0] < range[1] ? range : undefined;
}

/** The names and keys that some formulas read, themselves or through these variables and records. */
function reachOf(
  formulas: Formula[],
  through: Assignments,
  { roles }: Program,
): { formulas: Formula[]; words: Set<string> } {
  const [reached, words] = [new Set(formulas), new Set<string>()];
  for (const formula of reached) {
    for (const reference of referencesIn(formula, roles)) {
      const word = 'name' in reference ? reference.name : reference.key;
      words.add(word);
      for (const source of formulasOf(through, word)) reached.add(source);
    }
  }
  return { formulas: [...reached], words };
}

function writtenAs(formula: Formula): unknown {
  if ('constant' in formula) return textOf(formula.constant);
  return 'expression' in formula ? formula.expression : formula.source;
}

function definitionOf(formula: Formula, { world, own, records, program }: Sources): string {
  return digest(
    reachOf([formula], [...world, ...own, ...records], program).formulas.map(writtenAs),
  );
}

/** By ask, a digest of its stand-ins' formulas and of the parameters that they read. */
function standInsOf({ world, own, records, program, asks }: Sources): Map<string, string> {
  return rollup(
    asks,
    (steps) => {
      const given = steps.flatMap(({ fields }) => fields.flatMap((it) => it.otherwise ?? []));
      const { formulas, words } = reachOf(given, [...world, ...own, ...records], program);
      const read = [...program.params].filter(([name]) => words.has(name));
      return digest([formulas.map(writtenAs), read.map(([, value]) => textOf(value))]);
    },
    ({ name }) => name,
  );
}

/** The asks that cannot move a measure: no agent keeps or hears them, and neither play nor it reads them. */
function besideOf(formula: Formula, { program, records, asks }: Sources): Set<string> {
  const { formulas, measures, after } = program.protocol;
  const results = new Set([...measures, ...records].map(([, it]) => it));
  const ofPlay = formulas.filter((it) => !results.has(it));
  const { words } = reachOf([formula, ...ofPlay], records, program);

  const isRead = ({ fields }: AskStep): boolean => fields.some(({ name }) => words.has(name));
  const closing = after.slice(1 + after.findLastIndex((it) => it.kind !== 'ask' || isRead(it)));
  const isProbe = ({ keep, fields }: AskStep): boolean =>
    'constant' in keep && keep.constant === false && fields.every(isPrivate);
  const isBeside = (ask: AskStep): boolean =>
    closing.includes(ask) || (isProbe(ask) && !isRead(ask));

  const named = groups(asks, ({ name }) => name);
  return new Set(named.flatMap(([name, same]) => (same.every(isBeside) ? name : [])));
}

/** The name of the step that asks under this purpose. */
const stepIn = (purpose: string): string => purpose.replace(/^before:|#\d+$/g, '');

const described = new WeakMap<Params, Record<'measures' | 'records', Measure[]>>();

export function describedMeasures(params: Params): Record<'measures' | 'records', Measure[]> {
  const known = described.get(params);
  if (known) return known;

  const sources = sourcesOf(programOf(params));
  const { protocol, vocabulary } = sources.program;
  const rowsOf = (table: string, name: string, formulas: Formula[]): Measure => ({
    name,
    table,
    column: 'value',
    where: { measure: name },
    range: rangeOf(formulas, sources),
  });

  const standIns = standInsOf(sources);
  const found = {
    measures: protocol.measures.map(([name, formula]): Measure => {
      const beside = besideOf(formula, sources);
      return {
        ...rowsOf('measures', name, [formula]),
        definition: definitionOf(formula, sources),
        restsOn: (purpose) => !beside.has(stepIn(purpose)),
        standInFor: (purpose) => standIns.get(stepIn(purpose)),
      };
    }),
    records: Array.from(vocabulary.records.keys(), (name) =>
      rowsOf('records', name, formulasOf(sources.records, name)),
    ),
  };
  described.set(params, found);
  return found;
}
