import { modelsIn } from '../calls/model.js';
import type { Cell } from '../cells/cell.js';
import type { Changeable } from '../study/rules.js';
import type { Study } from '../study/study.js';
import { asWritten } from '../sweep/defaults.js';
import type { Precedent } from '../sweep/meant-value.js';
import { valueAt } from '../values/value-at.js';

/** The sweep that is forked. */
export interface Forked {
  cells: Cell[];
  edition: number;
}

/** What the parent sweep shows of a parameter or variable that `--set` names. */
export function precedentIn(
  study: Study,
  { cells, edition }: Forked,
  { anyKind = [], held = {} }: Partial<Changeable>,
  key: string,
): Precedent {
  const path = key.split('.');
  const valueIn = ({ params }: Cell): unknown => valueAt(asWritten(study, params, edition), path);
  const named = new Map(
    cells.flatMap((cell) =>
      (cell.names ?? []).filter((it) => it.key === key).map(({ name }) => [name, cell] as const),
    ),
  );

  const isModel = modelsIn(valueAt(cells[0]?.params, path.slice(0, 1))).length > 0;
  const isHeldToKind = study.openParams && !isModel && !anyKind.includes(key);
  const values = Object.hasOwn(held, key)
    ? held[key]
    : cells.map(({ params }) => valueAt(params, path));

  return {
    names: new Map([...named].map(([name, cell]) => [name, valueIn(cell)])),
    values: (isHeldToKind && values) || [],
  };
}
