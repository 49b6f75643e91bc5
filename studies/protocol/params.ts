import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { modelSchema } from '../../core/calls/agent-model.js';
import { modelName } from '../../core/calls/model.js';
import { MAX_EVENT_BYTES } from '../../core/events/event.js';
import { InputError } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import { FIRST_EDITION } from '../../core/sweep/defaults.js';
import { digest } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import { nameProblems } from './checks/names.js';
import { leniently } from './language/cursor.js';
import type { Value } from './language/value.js';
import { DEEPEST_VALUE } from './limits.js';
import { protocolSchema, type WrittenProtocol } from './parsing/file.js';
import { checkName, placeOf, refuseTornExpressions } from './parsing/formulas.js';
import { namePlaces } from './parsing/named-places.js';
import { parseProtocol } from './parsing/parse-protocol.js';
import { stepsOf, type Path, type Protocol } from './protocol.js';
import { Refusal } from './refusal.js';
import { fromWritten } from './stored-value.js';
import { vocabularyOf, type Vocabulary } from './vocabulary.js';

/** A cell: the protocol as it was written, beside the parameters that it uses. */
export type Params = { protocol: Record<string, unknown> } & Record<string, unknown>;

interface Parsed {
  written: Params['protocol'];
  protocol: Protocol;
  vocabulary: Vocabulary;
  edition: number;
  /** What a new sweep is refused for, though a stored one may have it. */
  slip?: InputError | undefined;
  /** The lists of parameters under which its names were found sound. */
  checked: Set<string>;
}

/** A cell, ready to be played. */
export interface Program extends Pick<Parsed, 'protocol' | 'vocabulary' | 'edition' | 'slip'> {
  params: Map<string, Value>;
  roles: string[];
}

/** A cell's id ignores the order of keys, which matters in a protocol. This key holds its digest. */
const ORDER = '$order';
/** As JSON, without a list of links, which has only the limit of a cell. */
const LONGEST_PROTOCOL = 400_000;

// A sweep's cells share their protocol.
const protocols = new LRUCache<string, Parsed>({
  maxSize: MAX_EVENT_BYTES,
  sizeCalculation: (_, key) => key.length,
});
const programs = new WeakMap<Params, Program>();

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    depth >= DEEPEST_VALUE || Object.values(value).some((entry) => isTooDeep(entry, depth + 1))
  );
}

function orderOf(protocol: Protocol): string {
  const lists = [
    protocol.roles.map(({ name, vars }) => [name, vars.map(([key]) => key)]),
    stepsOf(protocol).flatMap((step) =>
      step.kind === 'ask' ? [step.fields.map(({ name }) => name)] : [],
    ),
    protocol.formulas
      .map(({ path }) => placeOf(path))
      .filter((place) => /(^world|^measures|\.set|\.record)\.[^.]+$/.test(place)),
  ];
  return digest(lists, 12);
}

function modelAt(path: Path, written: unknown): unknown {
  if (Array.isArray(written)) return written.map((entry, at) => modelAt([...path, at], entry));
  return parseInput(modelSchema, written, (inner) => [...path, ...inner]);
}

/** With the settings of each model that a role names outright, so that the methods can state them. */
function withModels(written: WrittenProtocol): WrittenProtocol {
  const roles = Object.entries(written.roles).map(([name, role]) => {
    const model = role?.model;
    const isExpression = typeof model === 'string' && !modelName.safeParse(model).success;
    if (model === undefined || model === null || isExpression) return [name, role];
    return [name, { ...role, model: modelAt(['protocol', 'roles', name, 'model'], model) }];
  });
  return { ...written, roles: Object.fromEntries(roles) };
}

function parsedOrStored(written: WrittenProtocol): Pick<Parsed, 'protocol' | 'slip'> {
  try {
    return { protocol: parseProtocol(written) };
  } catch (slip) {
    if (!(slip instanceof InputError)) throw slip;
    try {
      return { protocol: leniently(() => parseProtocol(written)), slip };
    } catch {
      throw slip;
    }
  }
}

function parsed({ [ORDER]: order, ...given }: Params['protocol']): Parsed {
  const key = JSON.stringify(given);
  const known = protocols.get(key);
  if (known) return known;

  const links = Array.isArray(given.network) ? JSON.stringify(given.network).length : 0;
  if (key.length - links > LONGEST_PROTOCOL) {
    throw new Refusal(
      ['protocol'],
      'is longer than 400,000 characters; move long texts into a data file',
    );
  }

  refuseTornExpressions(given, ['protocol']);
  const written = withModels(parseInput(protocolSchema, given, (path) => ['protocol', ...path]));
  const { protocol, slip } = parsedOrStored(written);
  const { edition = FIRST_EDITION } = written;
  if (edition > FIRST_EDITION) namePlaces(protocol);

  const result = {
    written: { ...written, [ORDER]: orderOf(protocol) },
    protocol,
    edition,
    slip,
    vocabulary: vocabularyOf(protocol),
    checked: new Set<string>(),
  };
  protocols.set(key, result);
  return result;
}

function checkedCell({ protocol: given, ...params }: Record<string, unknown>): Params {
  if (!isRecord(given)) {
    throw new Refusal(
      ['protocol'],
      'must be a mapping with roles and steps, or the path of a YAML file that holds one',
    );
  }
  const deep = Object.entries({ protocol: given, ...params }).find(([, value]) => isTooDeep(value));
  if (deep) throw new Refusal([deep[0]], `nests more than ${DEEPEST_VALUE} levels; flatten it`);

  const { written, protocol, vocabulary, checked, slip } = parsed(given);
  const names = Object.keys(params);
  if (!checked.has(names.join())) {
    for (const name of names) checkName(name, [name]);
    const problems = nameProblems(protocol, vocabulary, names);
    if (problems.length > 0) throw slip ?? new InputError(problems);
    checked.add(names.join());
  }

  const models = ['model', ...protocol.roles.map(({ model }) => model?.source)];
  const filled = Object.entries(params).map(([name, value]) => [
    name,
    models.includes(name) ? modelAt([name], value) : value,
  ]);
  return { ...Object.fromEntries(filled), protocol: written };
}

export const paramsSchema: z.ZodType<Params> = z
  .record(z.string(), z.unknown())
  .transform((given, context) => {
    try {
      return checkedCell(given);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const { path = [], message } of error.problems)
        context.addIssue({ code: 'custom', path, message });
      return z.NEVER;
    }
  });

export function programOf(cell: Params): Program {
  const known = programs.get(cell);
  if (known) return known;

  const { protocol: written, ...params } = cell;
  const { protocol, vocabulary, edition, slip } = parsed(written);
  const program = {
    slip,
    protocol,
    vocabulary,
    params: new Map(Object.entries(params).map(([name, value]) => [name, fromWritten(value)])),
    roles: protocol.roles.map(({ name }) => name),
    edition,
  };
  programs.set(cell, program);
  return program;
}
