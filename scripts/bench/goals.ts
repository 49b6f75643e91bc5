import { amount, columns } from '../../services/cli/print/text.js';

/** The median of a row's figure, or NaN if it was not measured. */
export type Measured = (measure: string, row: string, figure: string) => number;

/** The measures that the goals need. */
export const USUAL = [
  'instant',
  'capacity',
  'endpoints',
  'protocol',
  'crowd',
  'reading',
  'scale-cluster',
];

type Goal = [name: string, value: number, bound: 'at least' | 'at most', goal: number];

function goalsOf(measured: Measured): Goal[] {
  const [embedded, cluster] = ['Murmur, embedded', 'Murmur, cluster'];
  const against = (row: string, other: string, figure = 'calls/s'): number =>
    measured('instant', row, figure) / measured('instant', other, figure);
  const full = (row: string): number => measured('capacity', row, 'capacity %');
  const both = (row: string): number => measured('endpoints', row, 'both at work %');
  const seconds = (command: string): number =>
    measured('reading', '10,800 episodes', `${command} s`);
  const faster = (command: string): number => seconds(`release's ${command}`) / seconds(command);
  const scale = (size: string, figure = 'calls/s'): number =>
    measured('scale-cluster', `${size} episodes`, figure);
  const goods = (form: string): number => measured('protocol', `public goods, ${form}`, 'calls/s');
  const crowd = (figure: string): number =>
    measured('crowd', '10,000 agents', figure) / measured('crowd', '1,000 agents', figure);

  return [
    ['cluster, calls/s ÷ release', against(cluster, 'release, cluster'), 'at least', 0.9],
    ['cluster, calls/s ÷ SDK loop', against(cluster, 'SDK loop'), 'at least', 0.5],
    ['cluster, calls/s ÷ Inspect', against(cluster, 'Inspect'), 'at least', 5],
    ['embedded, calls/s ÷ release', against(embedded, 'release, embedded'), 'at least', 0.9],
    ['embedded, peak MB', measured('instant', embedded, 'peak MB'), 'at most', 600],
    ['embedded, capacity % − release', full(embedded) - full('release, embedded'), 'at least', 0],
    ['embedded, capacity %', full(embedded), 'at least', 99],
    ['cluster, capacity %', full(cluster), 'at least', 97],
    ['embedded, two endpoints at work %', both(embedded), 'at least', 90],
    ['cluster, two endpoints at work %', both(cluster), 'at least', 90],
    ['Python, calls/s ÷ protocol', goods('in Python') / goods('as a protocol'), 'at least', 0.6],
    [
      'Python, calls/s ÷ Inspect',
      goods('in Python') / measured('instant', 'Inspect', 'calls/s'),
      'at least',
      8,
    ],
    ['Python, CPU per call at 10,000 agents ÷ 1,000', crowd('CPU ms/call'), 'at most', 1.5],
    ['Python, bytes per call at 10,000 agents ÷ 1,000', crowd('bytes/call'), 'at most', 1.5],
    [
      'Python, 10,000 agents, largest process MB',
      measured('crowd', '10,000 agents', 'largest MB'),
      'at most',
      1000,
    ],
    ['export, speed ÷ release', faster('export'), 'at least', 0.9],
    ['second report, speed ÷ release', faster('second report'), 'at least', 0.9],
    [
      'three workers, time per call at 10,800 ÷ 1,080',
      scale('1,080') / scale('10,800'),
      'at most',
      1.2,
    ],
    ['three workers, calls paid twice', scale('10,800', 'paid twice'), 'at most', 0],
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
