// Settings that parse, and that would then do nothing, or something else than they say.
import type { Problem } from '../../../core/input/errors.js';
import { canonical } from '../../../core/values/hash.js';
import { excerpt } from '../../../core/values/text.js';
import { textsIn } from '../../../core/values/texts-in.js';
import { valueAt } from '../../../core/values/value-at.js';
import { programOf, type Params, type Program } from '../params.js';
import { stepsOf, type AskStep, type Formula, type Path } from '../protocol.js';
import { computedOnce } from './computed-once.js';
import { namesIn } from './references.js';
import type { Design } from './trials.js';

/** Left empty, each of these would take a value that nobody wrote. */
const NEVER_EMPTY = ['count', 'memory', 'network', 'rounds', 'when', 'keep'];
const CONDITIONS = ['when', 'until', 'keep'];
const UNEVALUATED = /^(me|item|partner)\.[\p{L}_]\w*$|\{\{.*\}\}/u;

const problemIf = (holds: unknown, path: Path, message: string): Problem[] =>
  holds ? [{ path, message }] : [];

/** The key of the file that a formula stands at, unless it is one that the user has named. */
function keyOf({ path }: Formula): string {
  const isNamed = ['world', 'vars', 'script', 'set', 'record', 'measures'].includes(
    String(path.at(-2)),
  );
  return isNamed ? '' : String(path.at(-1));
}

function inFormula(formula: Formula, cell: Params): Problem[] {
  const { path } = formula;
  const written = valueAt(cell, path);
  const isCollection = typeof written === 'object' && written !== null;
  const unevaluated = isCollection && textsIn(written).find((text) => UNEVALUATED.test(text));

  return [
    ...problemIf(
      written === null && NEVER_EMPTY.includes(keyOf(formula)),
      path,
      'is empty; give it a value, or remove it',
    ),
    ...problemIf(
      isCollection && CONDITIONS.includes(keyOf(formula)),
      path,
      'a list or a mapping is no condition; write one expression, with "and" or "or"',
    ),
    ...problemIf(
      unevaluated,
      path,
      `inside a list or a mapping, "${excerpt(String(unevaluated), 40)}" is just that text; to compute it, put the whole value in double quotes, as in "[item.a, item.b]"`,
    ),
  ];
}

function inAsk({ path, fields }: AskStep, cell: Params, { params }: Program): Problem[] {
  const [first, second] = fields;
  const isMapping = (formula: Formula | undefined): boolean =>
    !!formula &&
    ('constant' in formula ? formula.constant : params.get(formula.source)) instanceof Map;
  const fixedTexts = [
    [...path, 'name'],
    ...fields.flatMap((field) => ['tag', 'label'].map((key) => [...field.path, key])),
  ];

  return [
    ...problemIf(
      valueAt(cell, [...path, 'format']) === 'json' &&
        first?.type === 'text' &&
        !first.per &&
        !second,
      [...path, 'format'],
      'a lone text is the whole reply, and is never asked for as JSON; remove this, or add a field',
    ),
    ...fields.flatMap(({ per, choices, path }) =>
      problemIf(
        per && isMapping(choices),
        [...path, 'choices'],
        'every key of "per" has the same choices; give one list, or a field for each key',
      ),
    ),
    ...fixedTexts.flatMap((place) =>
      problemIf(/\{[{%]/.test(String(valueAt(cell, place))), place, 'is no template; write it out'),
    ),
  ];
}

function inProtocol(cell: Params): Problem[] {
  const program = programOf(cell);
  const { roles, formulas, until, rounds } = program.protocol;

  return [
    ...computedOnce(program),
    ...formulas.flatMap((formula) => inFormula(formula, cell)),
    ...stepsOf(program.protocol).flatMap((step) =>
      step.kind === 'ask' ? inAsk(step, cell, program) : [],
    ),
    ...roles
      .filter(({ script }) => script)
      .flatMap(({ path }) => ['system', 'memory'].map((key) => [...path, key]))
      .flatMap((path) =>
        problemIf(
          valueAt(cell, path) !== undefined,
          path,
          'a role with a script has no use for it; remove one of the two',
        ),
      ),
    ...problemIf(
      until && valueAt(cell, rounds.path) === undefined,
      ['protocol', 'until'],
      'without "rounds" there is only one round to end; give the most rounds',
    ),
  ];
}

function unusedNetwork({ cells, items }: Design): Problem[] {
  const isShaped = cells.some(
    ({ params }) => !['full', 'none'].includes(String(params.protocol.network ?? 'full')),
  );
  // A `to` can only come to be this word if the sweep has it somewhere.
  const isUsed = (given: unknown): boolean =>
    textsIn(given).some((text) => text.includes('neighbours'));

  return problemIf(
    isShaped && !cells.some(({ params }) => isUsed(params)) && !items.some(isUsed),
    ['protocol', 'network'],
    'nothing follows it; send a field with "to: neighbours", read "neighbours", or remove it',
  );
}

function unusedModels({ cells }: Design, programs: Program[]): Problem[] {
  const varies = new Set(cells.map(({ params }) => canonical(params.model))).size > 1;
  const isRead = ({ protocol, roles }: Program): boolean =>
    namesIn(protocol.formulas, roles).has('model');

  return problemIf(
    varies && !programs.some(isRead),
    cells[0]?.locate(['model']) ?? [],
    'varies, but every role has a model or a script of its own; remove the "model" of a role',
  );
}

export function ignoredSettings(design: Design): Problem[] {
  const byProtocol = new Map(design.cells.map((cell) => [programOf(cell.params).protocol, cell]));
  const cells = [...byProtocol.values()];

  return [
    ...cells.flatMap(({ params, locate }) =>
      inProtocol(params).map(({ path = [], message }) => ({ path: locate(path), message })),
    ),
    ...unusedNetwork(design),
    ...unusedModels(
      design,
      cells.map(({ params }) => programOf(params)),
    ),
  ];
}
