import { amount, columns } from '../../services/cli/print/text.js';

/** The median of a row's figure, or NaN if it was not measured. */
export type Measured = (measure: string, row: string, figure: string) => number;

/** The measures that the goals need. */
export const USUAL = ['instant', 'short', 'capacity', 'protocol', 'crowd', 'scale-cluster'];

type Goal = [name: string, value: number, bound: 'at least' | 'at most', goal: number];

function goalsOf(measured: Measured): Goal[] {
  const [embedded, cluster] = ['Murmur, embedded', 'Murmur, cluster'];
  const long = (row: string): number => measured('instant', row, 'calls/s');
  const short = (row: string): number => measured('short', row, 'calls/s');
  const lessFull = (row: string): number =>
    measured('capacity', 'SDK loop', 'capacity %') - measured('capacity', row, 'capacity %');
  const scale = (size: string, figure = 'calls/s'): number =>
    measured('scale-cluster', `${size} episodes`, figure);
  const goods = (form: string): number => measured('protocol', `public goods, ${form}`, 'calls/s');
  const crowd = (figure: string, agents = '10,000'): number =>
    measured('crowd', `${agents} agents`, figure);
  const growth = (figure: string): number => crowd(figure) / crowd(figure, '1,000');

  return [
    ['cluster ÷ Inspect', long(cluster) / long('Inspect'), 'at least', 15],
    [
      'embedded ÷ release',
      long('one message, embedded') / long('release, embedded'),
      'at least',
      0.9,
    ],
    ['cluster, short episodes ÷ long', short(cluster) / long(cluster), 'at least', 0.3],
    ['cluster, short episodes ÷ Inspect', short(cluster) / short('Inspect'), 'at least', 3],
    ['embedded, short episodes ÷ Inspect', short(embedded) / short('Inspect'), 'at least', 10],
    ['embedded, points less full than the loop', lessFull(embedded), 'at most', 0.5],
    ['cluster, points less full than the loop', lessFull(cluster), 'at most', 0.5],
    ['time per call, 100,000 episodes ÷ 1,000', scale('1,000') / scale('100,000'), 'at most', 1.2],
    ['calls paid twice in 100,000 episodes', scale('100,000', 'paid twice'), 'at most', 0],
    ['Python ÷ protocol', goods('in Python') / goods('as a protocol'), 'at least', 0.6],
    ['Python ÷ Inspect', goods('in Python') / long('Inspect'), 'at least', 8],
    ['Python, CPU per call, 10,000 agents ÷ 1,000', growth('CPU ms/call'), 'at most', 1.5],
    ['Python, bytes per call, 10,000 agents ÷ 1,000', growth('bytes/call'), 'at most', 1.5],
    ['Python, 10,000 agents, largest process MB', crowd('largest MB'), 'at most', 1000],
  ];
}

/** Each goal beside what was measured. */
export function goalTable(measured: Measured): string {
  const rows = goalsOf(measured).map(([name, value, bound, goal]) => {
    const wanted = `${bound} ${amount(goal)}`;
    if (Number.isNaN(value)) return [name, undefined, wanted, 'not measured'];

    const isMet = bound === 'at least' ? value >= goal : value <= goal;
    return [name, value, wanted, isMet ? 'met' : 'missed'];
  });
  return columns(['goals', 'measured', 'goal', ''], rows);
}
