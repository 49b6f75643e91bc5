import { max, range } from 'd3-array';
import { lineFigure, SHARE_AXIS, withInterval } from '../charts/figure.js';
import { inFirstPanels, MOST_PANELS } from '../charts/first-panels.js';
import type { Part } from '../combine.js';
import { levelOf } from '../level.js';
import type { NamedMeasure } from '../measures.js';
import { figureName, type Evidence } from './evidence.js';
import { channel, linesOf } from './layout.js';

const MOST_STEPS = 60;

function curves(measure: NamedMeasure, evidence: Evidence): Part {
  const { series, panel } = linesOf(evidence);
  const [cells] = inFirstPanels(
    evidence.cells,
    (it) => channel('panel', it, panel).panel,
    MOST_PANELS,
  );
  const last = max(evidence.cells.flatMap(evidence.unitsIn), ({ rounds }) => rounds) ?? 0;
  const rounds = [...range(1, last, Math.ceil(last / MOST_STEPS)), last];

  const rows = cells.flatMap((cell) =>
    rounds.map((round) => {
      const reached = evidence
        .observed(cell, measure)
        .map((it) => ({ ...it, value: Number(it.value) >= round }));
      const place = { ...channel('series', cell, series), ...channel('panel', cell, panel) };
      return { x: round, ...place, ...withInterval(levelOf(reached)) };
    }),
  );
  return lineFigure(rows, {
    name: figureName('survival', measure),
    title: `Survival curve of ${measure.name}`,
    caption: `The share of episodes that reached each round, with a 95% band. None was played past round ${last}, so a mean of ${measure.name} is a survival time that is cut off there.`,
    x: 'Round',
    value: 'Episodes still going',
    steps: true,
    ...SHARE_AXIS,
  });
}

export function survivalCurves(evidence: Evidence): Part {
  return () => evidence.measures.filter((it) => it.isSurvival).map((it) => curves(it, evidence));
}
