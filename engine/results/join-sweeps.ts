import { group, groups, sort } from 'd3-array';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { listed } from '../../analysis/wording.js';
import { labelCells } from '../../core/cells/cell-labels.js';
import type { Cell } from '../../core/cells/cell.js';
import { InputError } from '../../core/input/errors.js';
import { contentOf } from '../../core/items/duplicates.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import { earlierValues, switchesBetween } from '../../core/sweep/defaults.js';
import type { Definition } from '../../core/sweep/definition.js';
import { canonical, digest } from '../../core/values/hash.js';
import { counted } from '../../core/values/text.js';

const LOOKED =
  'A sweep here has stop, so its size depends on its results. Nothing in this report allows for that; its own report does.';

type Data = SweepData<unknown, Item | null>;

/** The ids that stand for different items in different sweeps. */
function changedItems(definitions: Definition[]): Set<string> {
  const all = definitions.flatMap(({ items }) => [...items.values()]);
  const changed = groups(all, ({ id }) => id).filter(
    ([, same]) => new Set(same.map((item) => canonical(contentOf(item)))).size > 1,
  );
  return new Set(changed.map(([id]) => id));
}

/** Sweeps as one, with `sweep` as its last axis. Ids start with the sweep's name, as two may share a cell. */
export function joinSweeps(
  study: Study,
  sweeps: { name: string; cells: Cell[]; data: Data; definition: Definition }[],
): Data {
  const [first, ...others] = sweeps;
  if (first && others.length === 0) return first.data;

  const fork = sweeps.find(({ cells }) => cells[0]?.fork);
  if (fork) throw new InputError(`"${fork.name}" is a fork; report it by itself`);

  const switches = switchesBetween(
    study,
    sweeps.map(({ cells }) => cells.map(({ params }) => params)),
  );
  const all = sweeps.flatMap(({ name, cells }) =>
    cells.map((cell) => ({
      ...cell,
      id: `${name}/${cell.id}`,
      params: switches(cell.params),
      name,
    })),
  );
  const { axes, cells } = labelCells(all);
  if (cells.some(({ labels }) => 'sweep' in labels)) {
    throw new InputError('these sweeps have a parameter named "sweep"; report each by itself');
  }

  const byId = new Map(
    cells.map((cell, at) => [
      cell.id,
      { ...cell, labels: { ...cell.labels, sweep: all[at]?.name ?? null } },
    ]),
  );
  const definitions = sweeps.map(({ definition }) => definition);
  const seeds = definitions.map((it) => new Set(it.seeds));
  const changed = changedItems(definitions);
  const isShared = (seed: number, item: Item | null): boolean =>
    seeds.every((own) => own.has(seed)) &&
    definitions.every(({ items }) => (item ? items.has(item.id) : items.size === 0));

  return {
    axes: [...axes, 'sweep'],
    cells: [...byId.values()],
    failed: new Map(
      sweeps.flatMap(({ name, data }) =>
        Array.from(data.failed ?? [], ([id, count]) => [`${name}/${id}`, count]),
      ),
    ),
    async requests(calls) {
      const found = await Promise.all(
        sweeps.map(async ({ data }) => [...((await data.requests?.(calls)) ?? [])]),
      );
      return new Map(found.flat());
    },
    async *episodes(...tables) {
      for (const { name, data } of sweeps) {
        for await (const episode of data.episodes(...tables)) {
          const cell = byId.get(`${name}/${episode.cell.id}`);
          const { item: own, seed } = episode;
          // Another item under the same id is no counterpart.
          const item =
            own && changed.has(own.id)
              ? { ...own, id: `${own.id} ${digest(contentOf(own), 8)}` }
              : own;
          const unpaired = !isShared(seed, item);
          if (cell) yield { ...episode, id: `${name}/${episode.id}`, cell, item, unpaired };
        }
      }
    },
  };
}

export function refuseUnjoinable([first, ...others]: SweepRow[]): void {
  const kindOf = ({ study, version }: SweepRow): string => `${study}, version ${version}`;

  for (const [at, other] of others.entries()) {
    if (first && kindOf(other) !== kindOf(first)) {
      throw new InputError(
        `"${first.name}" is a sweep of ${kindOf(first)}, and "${other.name}" of ${kindOf(other)}; only sweeps of one study can be reported together`,
      );
    }
    if ([first, ...others.slice(0, at)].some((earlier) => earlier?.id === other.id)) {
      throw new InputError(`"${other.name}" is named twice; give each sweep once`);
    }
  }
}

function editionWarnings(study: Study, definitions: Definition[]): string[] {
  const [earliest = [], ...later] = sort(
    groups(definitions, ({ edition }) => edition),
    ([edition]) => edition,
  ).map(([, same]) => same.flatMap(({ cells }) => [...cells.values()].map(({ params }) => params)));
  const values = earlierValues(study, later.flat(), earliest);
  if (values.length === 0) return [];

  return [
    `These sweeps were made under different defaults, so they also differ in those. The later would match the earlier with ${listed(values.map((value) => `"${value}"`))}.`,
  ];
}

/** What keeps the sweeps' episodes from being counterparts. */
export function joiningWarnings(study: Study, definitions: Definition[]): string[] {
  if (definitions.length < 2) return [];

  const general = [
    ...(definitions.some(({ stop }) => stop) ? [LOOKED] : []),
    ...editionWarnings(study, definitions),
  ];
  const seeds = group(
    definitions.flatMap((it) => it.seeds),
    (seed) => seed,
  );
  const items = group(
    definitions.flatMap((it) => [...it.items.values()]),
    ({ id }) => id,
  );
  const unshared = Object.entries({ seed: [...seeds.values()], item: [...items.values()] }).flatMap(
    ([noun, all]) => {
      const count = all.filter(({ length }) => length < definitions.length).length;
      return count > 0
        ? `${counted(count, `${noun} is`, `${noun}s are`)} not in every sweep, and sweeps are compared only on those that they share.`
        : [];
    },
  );

  const changed = changedItems(definitions);
  if (changed.size === 0) return [...general, ...unshared];
  return [
    ...general,
    ...unshared,
    `${counted(changed.size, 'item differs', 'items differ')} between the sweeps under the same id, and the sweeps are not compared on those.`,
  ];
}
