import { group, groups } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { isShare } from '../../core/study/range.js';
import type { Study } from '../../core/study/study.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import type { UnitOf } from '../../core/study/unit.js';
import type { Interval } from '../../stats/bootstrap.js';
import {
  clusteredMean,
  meanInterval,
  shareInterval,
  type Total,
} from '../../stats/mean-interval.js';
import { endsOf, lineFigure, SHARE_AXIS } from '../charts/figure.js';
import { inFirstPanels, MOST_PANELS } from '../charts/first-panels.js';
import type { Part } from '../combine.js';
import { within } from '../level.js';
import { named, valueOf, type NamedMeasure } from '../measures.js';
import { meanOf } from '../wording.js';
import { figureName, type Evidence } from './evidence.js';
import { channel, linesOf } from './layout.js';

/** One record of one cell: its values by round, and then by cluster. */
interface Course {
  cell: AnalysedCell;
  record: NamedMeasure;
  rounds: Map<number, Map<string, Total>>;
  binary: boolean;
}

function add(course: Course, round: number, cluster: string, value: number): void {
  const clusters = course.rounds.get(round) ?? new Map<string, Total>();
  const { sum = 0, count = 0 } = clusters.get(cluster) ?? {};
  course.rounds.set(round, clusters.set(cluster, { sum: sum + value, count: count + 1 }));
  course.binary &&= value === 0 || value === 1;
}

/** Draws each of the study's records by round. */
export async function records(
  study: Study,
  data: SweepData,
  evidence: Evidence,
  unitOf: UnitOf,
): Promise<Part> {
  const courses = evidence.cells.flatMap((cell) => {
    const own = study.records?.(cell.params).map((it) => named(study, it)) ?? [];
    return own.map((record): Course => ({
      cell,
      record,
      rounds: new Map(),
      binary: isShare(record.range),
    }));
  });
  if (courses.length === 0) return {};

  const byCell = group(courses, ({ cell }) => cell.id);
  for await (const episode of data.episodes(...new Set(courses.map((it) => it.record.table)))) {
    const { cluster } = unitOf({ id: unitOf(episode).original });

    for (const course of byCell.get(episode.cell.id) ?? []) {
      const rounds = group(episode.rows[course.record.table] ?? [], (row) => Number(row.round));
      for (const [round, rows] of rounds) {
        const value = valueOf(course.record, rows);
        if (value !== null) add(course, round, cluster, value);
      }
    }
  }
  return groups(courses, ({ record }) => record.name).map(([, own]) => figure(own, evidence));
}

function figure(courses: Course[], evidence: Evidence): Part {
  const { incomparable } = evidence;
  const record = courses.at(-1)?.record;
  if (!record) return {};

  const binary = courses.every((it) => it.binary);
  const bandOf = (totals: Total[]): Interval | null => {
    const found = (binary ? shareInterval : meanInterval)(totals);
    return found && within(found, record.range);
  };
  const { series, panel } = linesOf(evidence);

  const rows = courses.flatMap(({ cell, rounds }) =>
    Array.from(rounds, ([round, clusters]) => ({
      x: round,
      ...channel('series', cell, series),
      ...channel('panel', cell, panel),
      ...channel('scale', cell, incomparable),
      value: clusteredMean([...clusters.values()]).mean,
      ...endsOf(bandOf([...clusters.values()])),
    })),
  );

  const [kept, panels] = inFirstPanels(rows, (row) => row.panel, MOST_PANELS);
  return lineFigure(kept, {
    name: figureName('rounds', record),
    title: `${meanOf(record.label)} by round`,
    caption: 'The mean over the episodes that have a value in that round, with a 95% band.',
    warnings: panels > MOST_PANELS ? [`Only ${MOST_PANELS} of ${panels} panels are drawn.`] : [],
    x: 'Round',
    value: meanOf(record.label),
    independent: incomparable.length > 0,
    ...(isShare(record.range) && SHARE_AXIS),
  });
}
