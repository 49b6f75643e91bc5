import { groups, range } from 'd3-array';
import type { Spec } from '../../../analysis/charts/channels.js';
import { figureOf } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import type { Samples } from './samples.js';

const MOST_DRAWINGS = 12;
/** More agents than this make a disc of ink. */
const MOST_AGENTS = 40;
/** From an arrowhead to the centre of the agent it points at, in radii of the circle. */
const ARROW_GAP = 0.22;

function placeOf(agent: number, agents: number): { x: number; y: number } {
  const angle = (2 * Math.PI * (agent + 0.5)) / agents;
  return { x: Math.sin(angle), y: Math.cos(angle) };
}

function marksOf(panel: string, observed: number[][]): object[] {
  const agents = observed.length;
  const nodes = range(agents).map((agent) => ({
    panel,
    part: 'agent',
    agent,
    ...placeOf(agent, agents),
  }));

  const links = observed.flatMap((peers, agent) =>
    peers.flatMap((peer) => {
      const from = placeOf(agent, agents);
      const to = placeOf(peer, agents);
      const line = { panel, ...from, x2: to.x, y2: to.y };
      if (observed[peer]?.includes(agent))
        return agent < peer ? [{ ...line, part: 'two-way' }] : [];

      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const back = Math.min(0.5, ARROW_GAP / Math.hypot(dx, dy));
      const angle = (Math.atan2(dx, dy) * 180) / Math.PI;
      const arrow = { panel, part: 'arrow', x: to.x - back * dx, y: to.y - back * dy, angle };
      return [{ ...line, part: 'one-way' }, arrow];
    }),
  );
  return [...nodes, ...links];
}

function specOf(values: object[], panels: number, small: boolean): Spec {
  const axis = { type: 'quantitative', axis: null, scale: { domain: [-1.15, 1.15], nice: false } };
  const layer = (parts: string[], mark: Spec, encoding: Spec = {}): Spec => ({
    transform: [{ filter: { field: 'part', oneOf: parts } }],
    mark,
    encoding: { x: { field: 'x', ...axis }, y: { field: 'y', ...axis }, ...encoding },
  });
  const colour = {
    field: 'part',
    title: 'Link',
    scale: { domain: ['two-way', 'one-way'], range: ['#0072b2', '#e69f00'] },
    legend: { symbolType: 'stroke', symbolStrokeWidth: 2 },
  };
  const arrow = { type: 'point', shape: 'triangle-up', filled: true, size: 28, color: '#b97f00' };
  const node = {
    type: 'circle',
    size: small ? 230 : 40,
    fill: 'white',
    stroke: '#1f2937',
    opacity: 1,
  };

  return {
    data: { values },
    facet: { field: 'panel', type: 'nominal', title: null, sort: { field: 'place', op: 'min' } },
    columns: panels % 5 === 0 ? 5 : Math.min(4, panels),
    spec: {
      width: 150,
      height: 150,
      view: { stroke: null },
      layer: [
        layer(
          ['two-way', 'one-way'],
          { type: 'rule', strokeWidth: 1 },
          { x2: { field: 'x2' }, y2: { field: 'y2' }, color: colour },
        ),
        layer(['arrow'], arrow, { angle: { field: 'angle', type: 'quantitative', scale: null } }),
        layer(['agent'], node),
        ...(small
          ? [layer(['agent'], { type: 'text', fontSize: 10 }, { text: { field: 'agent' } })]
          : []),
      ],
    },
  };
}

export function networkDrawings({ axes, samples }: Samples): Part {
  const played = samples.flatMap(({ params, topology, observed }) => {
    const { agents, links, schedule, manager } = params;
    const drawable = links > 0 && schedule === 'constant' && !manager && agents <= MOST_AGENTS;
    if (!drawable || observed.length === 0) return [];

    const size = axes.includes('agents') ? `, ${agents} agents` : '';
    return [{ panel: `${topology}, ${links} links${size}`, observed }];
  });
  const distinct = groups(played, ({ panel }) => panel).flatMap(([, same]) => same.slice(0, 1));
  const drawn = distinct.slice(-MOST_DRAWINGS);

  const values = drawn.flatMap(({ panel, observed }, place) =>
    marksOf(panel, observed).map((mark) => ({ ...mark, place })),
  );
  const small = drawn.every(({ observed }) => observed.length <= 16);
  const left = distinct.length - drawn.length;

  return figureOf(drawn, {
    name: 'network_drawings',
    title: 'The networks',
    caption:
      'Who observed whom. An arrow points at the agent that is observed. Random links and expanders ' +
      `differ by seed, and the lowest seed's are drawn.${left > 0 ? ` ${left} more are not shown.` : ''}`,
    spec: specOf(values, drawn.length, small),
  });
}
