import { group } from 'd3-array';
import type { Study } from '../../core/study/study.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import type { UnitOf } from '../../core/study/unit.js';
import type { Analysis, Figure } from '../../core/views/analysis.js';
import {
  clusteredMean,
  meanInterval,
  shareInterval,
  type Total,
} from '../../stats/mean-interval.js';
import { areShares, SHARE_AXIS } from '../charts/channels.js';
import { endsOf } from '../charts/estimate.js';
import { inFirstPanels, MOST_PANELS } from '../charts/first-panels.js';
import { linesWithBands } from '../charts/lines-with-bands.js';
import { named, valueOf, type NamedMeasure } from '../measures.js';
import { meanOf } from '../wording.js';
import { figureName, type Evidence } from './evidence.js';
import { axesByInterest, channel, MOST_SERIES, valuesOf } from './layout.js';

/** By `keyOf` a record and a cell, then by round, then by cluster. */
type Totals = Map<string, Map<number, Map<string, Total>>>;

const keyOf = ({ name }: NamedMeasure, { id }: { id: string }): string => `${id} ${name}`;

/** Draws each of the study's records by round. */
export async function records(
  study: Study,
  data: SweepData,
  evidence: Evidence,
  unitOf: UnitOf,
): Promise<Partial<Analysis>> {
  const byCell = new Map(
    data.cells.map(({ id, params }) => [id, study.records?.(params).map(named) ?? []]),
  );
  const all = new Map([...byCell.values()].flat().map((record) => [record.name, record]));
  if (all.size === 0) return {};

  const totals: Totals = new Map();
  const yesOrNo = new Set(all.keys());
  for await (const episode of data.episodes(
    ...new Set([...all.values()].map(({ table }) => table)),
  )) {
    const { cluster } = unitOf({ id: unitOf(episode).original });

    for (const record of byCell.get(episode.cell.id) ?? []) {
      const rounds =
        totals.get(keyOf(record, episode.cell)) ?? new Map<number, Map<string, Total>>();
      totals.set(keyOf(record, episode.cell), rounds);

      for (const [round, rows] of group(episode.rows[record.table] ?? [], (row) =>
        Number(row.round),
      )) {
        const value = valueOf(record, rows);
        if (value === null) continue;
        if (value !== 0 && value !== 1) yesOrNo.delete(record.name);

        const clusters = rounds.get(round) ?? new Map<string, Total>();
        const { sum = 0, count = 0 } = clusters.get(cluster) ?? {};
        rounds.set(round, clusters.set(cluster, { sum: sum + value, count: count + 1 }));
      }
    }
  }
  return {
    figures: [...all.values()].flatMap((record) =>
      figure(record, totals, evidence, yesOrNo.has(record.name)),
    ),
  };
}

function figure(
  record: NamedMeasure,
  totals: Totals,
  evidence: Evidence,
  binary: boolean,
): Figure[] {
  const { axes, cells, incomparable } = evidence;
  const intervalOf = binary ? shareInterval : meanInterval;
  const series = axesByInterest(evidence)
    .filter((axis) => valuesOf(cells, axis).size <= MOST_SERIES)
    .slice(0, 1);
  const panel = axes.filter((axis) => !series.includes(axis));

  const rows = cells.flatMap((cell) =>
    [...(totals.get(keyOf(record, cell)) ?? [])].map(([round, clusters]) => ({
      x: round,
      ...channel('series', cell, series),
      ...channel('panel', cell, panel),
      ...channel('scale', cell, incomparable),
      value: clusteredMean([...clusters.values()]).mean,
      ...endsOf(intervalOf([...clusters.values()])),
    })),
  );
  if (rows.length === 0) return [];

  const { kept, panels } = inFirstPanels(rows, (row) => row.panel, MOST_PANELS);
  const means = rows.map(({ value }) => value);
  return [
    {
      name: figureName('rounds', record),
      title: `${meanOf(record.label)} by round`,
      caption: 'The mean over the episodes that have a value in that round, with a 95% band.',
      warnings: panels > MOST_PANELS ? [`Only ${MOST_PANELS} of ${panels} panels are drawn.`] : [],
      spec: linesWithBands(kept, {
        x: 'Round',
        value: meanOf(record.label),
        independent: incomparable.length > 0,
        ...(areShares(binary, means) && SHARE_AXIS),
      }),
    },
  ];
}
