import { max } from 'd3-array';
import { InputError } from '../../../core/input/errors.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { Row, Value } from '../../../core/values/table.js';
import { MECHANISMS, type Mechanism } from '../facts.js';
import { meanStance } from '../recovery.js';
import type { Options } from './options.js';

export interface Label {
  stance: number | null;
  mechanism: Mechanism | null;
}

export interface Labelled {
  /** Equal for replies with the same text, which a person labels only once. */
  task: string;
  /** By labeller. */
  people: Map<string, Label>;
}

/** By the reply's call. */
export type HumanLabels = Map<Value | undefined, Labelled>;

export function numberIn(value: Value | undefined): number | null {
  return typeof value === 'number' ? value : null;
}

export function labelIn(row: Row): Label {
  return {
    stance: numberIn(row.stance),
    mechanism: MECHANISMS.find((name) => name === row.mechanism) ?? null,
  };
}

/** Read ahead of all else, as a label given in one episode holds wherever that reply is shared. */
export async function readHumanLabels(data: SweepData): Promise<HumanLabels> {
  const labels: HumanLabels = new Map();

  for await (const { rows } of data.episodes('labels')) {
    for (const row of rows.labels ?? []) {
      const people = labels.get(row.call)?.people ?? new Map<string, Label>();
      people.set(String(row.labeller), labelIn(row));
      labels.set(row.call, { task: String(row.task), people });
    }
  }
  return labels;
}

/** Several people's labels as one: the mean stance, and the commonest mechanism unless it is tied. */
function combined(given: Labelled | undefined): Label {
  const labels = [...(given?.people.values() ?? [])];
  const votes = (name: Mechanism): number => labels.filter((it) => it.mechanism === name).length;
  const [winner, tied] = MECHANISMS.filter((name) => votes(name) === max(MECHANISMS, votes));
  const mechanism = winner && !tied ? winner : null;
  return { stance: meanStance(labels.map(({ stance }) => stance)), mechanism };
}

export interface LabelSource {
  labelOf(row: Row): Label;
  /** The share of a round's replies that need a stance for the round to decide an outcome. */
  needed: number;
  /** The labels are the judge's, so one that is missing is a fault. */
  judged: boolean;
  /** Says whose they are. It ends every caption that depends on them. */
  credit: string;
}

export function sourceOf({ labels, min_labelled }: Options, human: HumanLabels): LabelSource {
  if (labels === 'judge') {
    const credit = 'Stances and mechanisms are model-labelled, by the judge.';
    return { labelOf: labelIn, needed: 0, judged: true, credit };
  }
  if (human.size === 0) {
    throw new InputError(
      'labels=human: nobody has labelled this sweep; import a label sheet first',
    );
  }
  return {
    labelOf: ({ call }) => combined(human.get(call)),
    needed: min_labelled,
    judged: false,
    credit: 'Stances and mechanisms are people’s labels; the judge’s are not used.',
  };
}
