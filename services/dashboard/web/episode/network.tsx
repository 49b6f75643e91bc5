import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Block } from '../../../../core/episode/scene.js';
import { shadeOf } from '../parts/shade.js';
import { Table } from '../parts/table.js';
import { valueText } from '../parts/wording.js';
import { CallLink, useCallHref } from './call-link.js';

type Node = Extract<Block, { kind: 'network' }>['nodes'][number];

/** In the drawing's units, with the origin at its centre. */
const RING = 132;
const LARGEST_NODE = 21;
const ARROW = 7;

/** A line from the rim of one node to an arrowhead at the rim of another, given their angles. */
function arrow(from: number, to: number, radius: number): string {
  const [x1, y1] = pointAt(from);
  const [x2, y2] = pointAt(to);
  const heading = Math.atan2(y2 - y1, x2 - x1);
  const step = (x: number, y: number, by: number, turn = 0): [number, number] => [
    x + by * Math.cos(heading + turn),
    y + by * Math.sin(heading + turn),
  ];

  const tip = step(x2, y2, -radius - 2);
  return `M${step(x1, y1, radius)}L${tip}M${step(...tip, -ARROW, 0.4)}L${tip}L${step(...tip, -ARROW, -0.4)}`;
}

function pointAt(angle: number, distance = RING): [number, number] {
  return [distance * Math.sin(angle), -distance * Math.cos(angle)];
}

function Drawing({ nodes }: { nodes: Node[] }): VNode {
  const [pointed, setPointed] = useState<number>();
  const hrefOf = useCallHref();
  const radius = Math.min(LARGEST_NODE, (0.8 * Math.PI * RING) / nodes.length);
  const angles = new Map(nodes.map(({ agent }, at) => [agent, (2 * Math.PI * at) / nodes.length]));
  const angleOf = (agent: number): number => angles.get(agent) ?? 0;

  const linksOf = (observers: Node[]): string =>
    observers
      .flatMap(({ agent, observed }) =>
        observed.map((other) => arrow(angleOf(agent), angleOf(other), radius)),
      )
      .join('');

  function mark({ agent, action, level, valid, forced, call }: Node): VNode {
    const [x, y] = pointAt(angleOf(agent));
    const [labelX, labelY] = pointAt(angleOf(agent), RING + radius + 11);

    return (
      <g
        class={`node ${shadeOf(level)} ${valid ? '' : 'invalid'} ${forced ? 'forced' : ''} ${call ? 'opens' : ''}`}
        onPointerEnter={() => setPointed(agent)}
        onPointerLeave={() => setPointed(undefined)}
        onClick={() => call && location.assign(hrefOf(call))}
      >
        <title>{`Agent ${agent}: ${action}${forced ? ' (forced reply)' : ''}`}</title>
        <circle cx={x} cy={y} r={radius} />
        <text x={x} y={y} font-size={Math.min(0.7 * radius, (3.1 * radius) / action.length)}>
          {action}
        </text>
        <text class="agent" x={labelX} y={labelY} font-size={Math.min(11, 1.2 * radius)}>
          {agent}
        </text>
      </g>
    );
  }

  // The table beside it says the same to a keyboard or a screen reader.
  return (
    <svg viewBox="-175 -175 350 350" role="img" aria-label="Who observed whom, and each action">
      <path class="edges" d={linksOf(nodes)} />
      <path class="edges pointed" d={linksOf(nodes.filter(({ agent }) => agent === pointed))} />
      {nodes.map(mark)}
    </svg>
  );
}

export function Network({ nodes }: { nodes: Node[] }): VNode {
  return (
    <div class="network">
      <figure>
        <Drawing nodes={nodes} />
        <figcaption class="muted">
          Arrows point to the observed.
          {nodes.some(({ forced }) => forced) && ' A thick ring marks a forced reply.'}
        </figcaption>
      </figure>
      <Table<Node>
        label="Agents"
        rows={nodes}
        columns={[
          { name: 'agent', cell: (node) => node.agent },
          {
            name: 'action',
            cell: ({ action, valid, forced }) => (
              <>
                {action} {!valid && <span class="tag bad">no readable reply</span>}
                {forced && <span class="tag bad">forced reply</span>}
              </>
            ),
          },
          { name: 'payoff', numeric: true, cell: (node) => valueText(node.payoff) },
          { name: 'observed', cell: (node) => node.observed.join(', ') || 'nobody' },
          nodes.some(({ call }) => call) && {
            name: 'call',
            cell: ({ call, agent }) => <CallLink call={call} of={`agent ${agent}`} />,
          },
        ]}
      />
    </div>
  );
}
