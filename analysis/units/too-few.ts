import { range } from 'd3-array';
import type { Parent } from '../../core/fork/parent.js';
import { clusterOf } from '../../core/items/duplicates.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import { clustered } from './branch-units.js';

interface Fork {
  study: Study;
  parents: { parent: Parent }[];
  items: Item[];
  branches: number;
}

/** Warns of a fork whose report could make no test, whatever its branches do. */
export function tooFew({ study, parents, items, branches }: Fork): string[] {
  const subjects = new Map(items.map((item) => [item.id, clusterOf(study, item)]));
  const drawn = clustered(
    parents.flatMap(({ parent }) =>
      range(1, Math.min(branches, FEWEST_CLUSTERS) + 1).map((number) => ({
        branch: { parent, number },
        subject: subjects.get(parent.item ?? '') ?? '',
      })),
    ),
  );
  const { size } = new Set(drawn.map(({ cluster }) => cluster));
  if (size >= FEWEST_CLUSTERS) return [];

  const { by } = drawn.find((it) => it.by !== 'branch') ?? {};
  const [plural, cure] = by
    ? [
        `${by}s`,
        'More branches do not help; fork more, or name one episode to learn about it alone',
      ]
    : ['branches', 'Raise --branches'];
  return [
    `A test needs ${FEWEST_CLUSTERS} ${plural}, and this fork has ${size}, so its report can state no effect. ${cure}.`,
  ];
}
