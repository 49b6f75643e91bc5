import { suggest } from '../input/errors.js';
import { isRecord } from '../values/is-record.js';
import { takenNames } from './common-tables.js';
import type { Study } from './study.js';

/** Every part that a study can have, with its `typeof`. One that ends in ? may be left out. */
const PARTS: Record<keyof Study, string> = {
  name: 'string',
  title: 'string',
  paper: 'string?',
  version: 'number',
  params: 'object',
  program: 'string?',
  internal: 'boolean?',
  withDefaults: 'function?',
  openParams: 'boolean?',
  facts: 'object',
  items: 'function?',
  optionalItems: 'boolean?',
  showItem: 'function?',
  itemKey: 'function?',
  itemWarnings: 'function?',
  models: 'function',
  check: 'function?',
  initial: 'function',
  round: 'function',
  evolve: 'function',
  done: 'function',
  tables: 'object',
  inOrderOfPlay: 'object?',
  logTables: 'object?',
  measures: 'function',
  records: 'function?',
  incomparable: 'object?',
  filters: 'object?',
  texts: 'object?',
  agentName: 'function?',
  control: 'function?',
  controlsFor: 'function?',
  inert: 'function?',
  confound: 'function?',
  labelling: 'object?',
  changeable: 'function?',
  agentsIn: 'function?',
  speech: 'object?',
  options: 'object?',
  analyse: 'function?',
  analysisTables: 'object?',
  show: 'function?',
  transcript: 'function?',
  code: 'object?',
  views: 'object?',
};

const MEASURES =
  'list every measure in "measures: (params) => [{ table, column }]", the headline first';

/** Postgres cuts longer names short. */
const IDENTIFIER = /^[a-z][a-z0-9_]{0,62}$/;

/** An unknown part is refused, since the study would otherwise run without what its author meant. */
function partFlaws(study: Study): string[] {
  const known = Object.keys(PARTS);
  const unknown = Object.entries(study)
    .filter(([part]) => !known.includes(part))
    .map(([part, value]) => {
      const isMeasure = isRecord(value) && 'table' in value && 'column' in value;
      return `"${part}" is no part of a study; ${isMeasure ? MEASURES : suggest(part, known)}`;
    });

  const unfit = Object.entries(PARTS).flatMap(([part, kind]) => {
    const value: unknown = Reflect.get(study, part);
    const type = kind.replace('?', '');
    if (value === undefined || value === null) return type === kind ? [`it lacks ${part}`] : [];
    return typeof value === type ? [] : [`${part} must be of the type ${type}`];
  });
  return [...unknown, ...unfit];
}

function contentFlaws({ version, tables, analysisTables }: Study): string[] {
  return [
    ...(Number.isInteger(version) ? [] : ['version must be a whole number']),
    ...takenNames([...Object.keys(tables), ...(analysisTables ?? [])]),
    ...Object.entries(tables).flatMap(([table, { columns, key }]) => [
      ...[table, ...Object.keys(columns)]
        .filter((name) => !IDENTIFIER.test(name))
        .map((name) => `"${name}" must be lower-case letters, digits and _`),
      ...['sweep', 'episode']
        .filter((name) => name in columns)
        .map((name) => `${table} already has ${name}`),
      ...key
        .filter((name) => !(name in columns))
        .map((name) => `${table} has no column ${name} for its key`),
    ]),
  ];
}

/** What keeps the engine from loading a study. A plugin's has had no type checker. */
export function studyFlaws(study: Study): string[] {
  if (
    !/^[a-z][a-z0-9-]{0,62}$/.test(study?.name ?? '') ||
    /^(murmur|public|pg-.*)$/.test(study.name)
  ) {
    return ['a study needs a name of its own, in lower-case letters, digits and -'];
  }

  const flaws = partFlaws(study);
  if (flaws.length === 0) flaws.push(...contentFlaws(study));
  return flaws.map((flaw) => `${study.name}: ${flaw}`);
}
