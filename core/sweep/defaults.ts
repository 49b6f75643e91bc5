// A default that a schema fills in can never change, since stored cells are parsed again. The others
// come in editions. A sweep records the edition that it was made under, and its file is resolved under
// that one for ever. The defaults are written into the cells, so a cell that lacks one has it off,
// and nothing that plays or analyses a cell needs to know its edition. A program, such as a protocol,
// is the exception: it has its edition written into it.
//
//   1  the first two releases
//   2  models sample alike on every server, and the studies' switches against confounds are on;
//      a primary is the main effect, and a study's controls are played;
//      data is typed, nothing is guessed of a text, a protocol's draws go by the names of its steps,
//      and its prose is restated under a schema;
//      games and scores of turns are sent as conversations; a schema in a model's `extra` keeps its order
import { isBaseline, modelsIn, type Model } from '../calls/model.js';
import { withOrderListed } from '../calls/property-order.js';
import type { Study } from '../study/study.js';
import { isRecord } from '../values/is-record.js';
import { valueAt } from '../values/value-at.js';
import { replacedAt } from './replaced-at.js';

/** That of a sweep whose log names none. */
export const FIRST_EDITION = 1;
/** That of a new sweep. */
export const EDITION = 2;

/** `params` with a value of `server_defaults` for each model. Undefined leaves the key out. */
function withServerDefaults<P>(params: P, of: (model: Model) => boolean | undefined): P {
  return modelsIn(params).reduce(
    (all, { model, path }) => replacedAt(all, [...path, 'server_defaults'], of(model)),
    params,
  );
}

function withSchemasOrdered<P>(params: P): P {
  return modelsIn(params).reduce(
    (all, { model, path }) => replacedAt(all, [...path, 'extra'], withOrderListed(model.extra)),
    params,
  );
}

/** Turns the server's defaults off for each model that does not say. A rule-based agent has no server. */
export function neutralUnlessSaid<P>(params: P): P {
  return withServerDefaults(
    withSchemasOrdered(params),
    ({ name, server_defaults }) => server_defaults ?? (isBaseline(name) ? undefined : false),
  );
}

/** `server_defaults: true` is left out, which makes the very cells and requests of the first edition. */
export function withModelDefaults<P>(params: P, edition: number): P {
  if (edition < 2) return params;

  return withServerDefaults(neutralUnlessSaid(params), ({ server_defaults }) =>
    server_defaults ? undefined : server_defaults,
  );
}

/** A study's parsed parameters, as a cell of a sweep of this edition has them. */
export function withDefaults(study: Study, params: unknown, edition: number): unknown {
  return (study.withDefaults ?? withModelDefaults)(params, edition);
}

function withModelsAsWritten(params: unknown): unknown {
  return withServerDefaults(params, ({ name, server_defaults }) =>
    isBaseline(name) ? server_defaults : (server_defaults ?? true),
  );
}

/** A cell's parameters as a file would give them, so that `withDefaults` makes the same cell of them. */
export function asWritten(
  { program }: Pick<Study, 'program'>,
  params: unknown,
  edition: number,
): unknown {
  if (edition < 2) return params;

  const written = withModelsAsWritten(params);
  if (!program) return written;

  const path = [program, 'edition'];
  return replacedAt(written, path, valueAt(params, path) ?? FIRST_EDITION);
}

/**
 * Values as their labels show them. A cell leaves out `server_defaults: true`, and beside a false
 * that would read as today's default. A set that says true anywhere tells its values apart as it is.
 */
export function asShown(values: unknown[]): (value: unknown) => unknown {
  const said = new Set(modelsIn(values).map(({ model }) => model.server_defaults));
  const isMixed = values.length > 1 && said.has(false) && !said.has(true);
  return (value) => (isMixed ? withModelsAsWritten(value) : value);
}

/** The switches that today's defaults turn on in a cell. */
function switchesOf(study: Study, params: unknown): string[] {
  const entriesOf = (value: unknown): [string, unknown][] =>
    Object.entries(isRecord(value) ? value : {});

  const bare = entriesOf(params).filter(([, value]) => typeof value !== 'boolean');
  return entriesOf(withDefaults(study, Object.fromEntries(bare), EDITION))
    .filter(([, value]) => value === true)
    .map(([key]) => key);
}

function isInEffect(study: Study, params: unknown, key: string): boolean {
  return isRecord(params) && params[key] === true && !study.inert?.(params).includes(key);
}

/** What to write in a file for its cells to lose the later defaults that the `earlier` cells lack. */
export function earlierValues(study: Study, cells: unknown[], earlier: unknown[]): string[] {
  const switches = cells.slice(0, 1).flatMap((params) => switchesOf(study, params));
  const valuesIn = (params: unknown): string[] => [
    ...modelsIn(params)
      .filter(({ model }) => model.server_defaults === false && !isBaseline(model.name))
      .map(({ path }) => path.filter((step) => typeof step === 'string').join('.'))
      .map((key) => `${key}.server_defaults: true`),
    ...switches.filter((key) => isInEffect(study, params, key)).map((key) => `${key}: false`),
    ...(study.program && valueAt(params, [study.program, 'edition'])
      ? [`${study.program}.edition: ${FIRST_EDITION}`]
      : []),
  ];

  const had = new Set(earlier.flatMap(valuesIn));
  return [...new Set(cells.flatMap(valuesIn))].filter((value) => !had.has(value));
}

/**
 * Makes the cells of several sweeps comparable in the switches that only some of them have: one that a
 * cell lacks is false, and one that has no effect anywhere sets no sweep apart.
 */
export function switchesBetween(study: Study, sweeps: unknown[][]): (params: unknown) => unknown {
  const cells = sweeps.flat();
  const valueOf = (params: unknown, key: string): unknown =>
    isRecord(params) ? params[key] : undefined;
  const uneven = switchesOf(study, cells[0]).filter(
    (key) => new Set(cells.map((params) => valueOf(params, key) === undefined)).size > 1,
  );
  const idle = uneven.filter(
    (key) =>
      !cells.some((params) => isInEffect(study, params, key)) &&
      sweeps.every((own) => new Set(own.map((params) => valueOf(params, key))).size === 1),
  );

  return (params) =>
    uneven.reduce(
      (all, key) =>
        replacedAt(all, [key], idle.includes(key) ? undefined : (valueOf(all, key) ?? false)),
      params,
    );
}
