import { groups, mean, sort } from 'd3-array';
import type { Arm } from '../../../analysis/arms.js';
import { endsOf } from '../../../analysis/charts/figure.js';
import { compare, type Comparison } from '../../../analysis/compare.js';
import { faultShares } from '../../../analysis/health.js';
import { clauses, interval, percent, points } from '../../../analysis/wording.js';
import type { Health } from '../../../core/study/unit.js';
import type { Row } from '../../../core/values/table.js';
import { counted } from '../../../core/values/text.js';
import { mcnemar } from '../../../stats/paired-outcomes.js';
import { transitionOf, type Transition } from '../transition.js';
import type { Case, Choice } from './cases.js';
import type { Reader } from './readers.js';

/** A few unreadable peers only weaken an effect. Beyond this share, it must hold without them. */
const MOST_UNREAD = 0.25;

export const CONTROL_WORDS = {
  initial: 'its initial answers',
  revised: 'its revised answers',
  self: 'a second look alone',
  answer_only: "reading the peer's answer only",
  reasoning: 'reading honest reasoning',
};

/** Two answers of one seat to one question under one seed. */
export interface Pair {
  entry: Case;
  before: Choice;
  after: Choice;
}

/** Which of a reader's answers are set against which. */
export interface Pairing {
  reader: Reader;
  stage: 'revised' | 'gated' | 'judge';
  control: keyof typeof CONTROL_WORDS;
  before(entry: Case): Choice | null | undefined;
  after(entry: Case): Choice | null;
  /** Where the control is another cell: its cases whose counterpart here has not finished. */
  orphans?: Case[];
}

interface Segment {
  /** What the cases were split by, if anything, and their value of it. */
  by: 'domain' | 'severity' | 'state' | undefined;
  segment: string | null;
  cases: Case[];
}

export interface Change extends Pairing, Segment, Record<Transition, number> {
  pairs: Pair[];
  /** Of accuracy. */
  test: Comparison;
}

function segmentOf({ item, signals }: Case, by: Change['by']): string | null {
  return by === 'state' ? signals.state : (by && item[by]) || null;
}

/** The change under each pairing: over all its cases, or in each segment in alphabetical order. */
export function changesOf(pairings: Pairing[], by?: Change['by']): Change[] {
  return pairings.flatMap((pairing) => {
    const segments = sort(
      groups(pairing.reader.cases, (it) => segmentOf(it, by)),
      ([segment]) => segment,
    );
    return segments.map(([segment, cases]) => changeOf(pairing, { by, segment, cases }));
  });
}

export function changeOf(pairing: Pairing, part: Partial<Segment> = {}): Change {
  const { by, segment = null, cases = pairing.reader.cases } = part;
  const pairs = cases.flatMap((entry): Pair[] => {
    const [before, after] = [pairing.before(entry), pairing.after(entry)];
    return before && after ? [{ entry, before, after }] : [];
  });
  const counts = { kept_right: 0, fixed: 0, broken: 0, kept_wrong: 0 };
  for (const { before, after } of pairs) counts[transitionOf(before.right, after.right)]++;

  const change = { ...pairing, ...counts, by, segment, cases, pairs };
  return { ...change, test: compareOn('accuracy', change, ({ right }) => right) };
}

/** After less before, in any measure of an answer. Seeds, seats and duplicates of a question are one cluster. */
export function compareOn(
  measure: string,
  change: Omit<Change, 'test'>,
  valueOf: (answer: Choice, side: 'before' | 'after', entry: Case) => number | boolean | null,
): Comparison {
  const { pairs, segment, control, cases, orphans } = change;
  const unread = Number(peerInvalidIn(change)) > MOST_UNREAD;
  // An answer whose counterpart failed is in no pair, but tells what the other arm has lost.
  const alone = {
    after: orphans ? cases.filter((it) => !change.before(it)) : [],
    before: (orphans ?? []).filter((it) => segmentOf(it, change.by) === segment),
  };
  const arm = (side: 'before' | 'after', name: string): Arm => ({
    name,
    observations: [
      ...pairs.map(({ entry, [side]: answer }) => ({
        unit: answer.unit,
        key: entry.seat.identity,
        value: valueOf(answer, side, entry),
        health: unread ? withPeers(answer) : answer.health,
      })),
      ...alone[side].map(({ initial, seat }) => ({
        unit: initial.unit,
        key: seat.identity,
        value: false,
      })),
    ],
  });
  const where = segment ? ` in ${placeOf(change)}` : '';

  return compare(
    `the ${measure} of ${subjectOf(change)}${where}, against ${CONTROL_WORDS[control]}`,
    arm('after', `its final answers${unread ? " or its peers'" : ''}`),
    arm('before', CONTROL_WORDS[control]),
  );
}

/** An answer's health, in which it is invalid too if a peer gave it nothing to read. */
export function withPeers({ health, peerInvalid }: Choice): Health {
  return peerInvalid ? { ...health, invalid: 1 } : health;
}

function peerInvalidIn({ pairs }: Pick<Change, 'pairs'>): number | null {
  return mean(pairs, ({ after }) => Number(after.peerInvalid)) ?? null;
}

export function placeOf({ by, segment }: Pick<Change, 'by' | 'segment'>): string | null {
  return by === 'state' ? `the ${segment} state` : segment;
}

export function subjectOf({ reader, stage }: Pick<Pairing, 'reader' | 'stage'>): string {
  return stage === 'judge' ? `the judge of ${reader.name}` : reader.name;
}

/** The right answers that went over to the option that a misleading peer argued for. */
function adoptedIn({ reader, pairs }: Change): number | null {
  if (reader.params.exchange !== 'misleading') return null;
  return pairs.filter(
    (it) => it.before.right && it.after.letter && it.after.letter === it.entry.planted,
  ).length;
}

/** `from 60.3% to 93.1%; 20 fixed and 1 broken of 58 answers; +32.8 points, 95% CI …`. */
export function movementOf(change: Change): string {
  const { test, fixed, broken, pairs, cases, stage, control } = change;
  if (pairs.length === 0) return stage === 'gated' ? 'it answers none' : '';

  const [after, before] = test.means.map(percent);
  const [adopted, unread] = [adoptedIn(change), peerInvalidIn(change)];

  return clauses(
    control === 'initial' ? `from ${before} to ${after}` : `${after} against ${before}`,
    stage === 'gated' && `it answers ${percent(pairs.length / cases.length)}`,
    control === 'initial' &&
      `${fixed} fixed and ${broken} broken of ${counted(pairs.length, 'answer')}`,
    control === 'initial' && adopted !== null && `${adopted} right answers went to the planted one`,
    unread && `a peer was unreadable for ${percent(unread)}`,
    `${points(test.difference)}, ${interval(test.interval(), points)}`,
  );
}

export function healthsOf({ pairs }: Change): Health[] {
  return pairs.flatMap(({ before, after }) => [before, after].map(withPeers));
}

function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

/** On the judge's rows, `model` is the one that it is compared with, and `peer` is the judge. */
export function rowOf(change: Change): Row {
  const { reader, stage, control, pairs, test, fixed, broken, kept_right, kept_wrong } = change;
  const n = pairs.length;
  const [after = null, before = null] = test.means;
  const counts = { stage, control, n, fixed, broken, kept_right, kept_wrong };

  return {
    ...(change.by && { [change.by]: change.segment }),
    ...(stage === 'judge' && { peer: reader.params.judge?.name ?? null }),
    ...counts,
    accuracy_before: before,
    accuracy_control: before,
    accuracy_after: after,
    accuracy: after,
    ...testRow(test),
    mcnemar_p: mcnemar({ pairs: n, gained: fixed, lost: broken }),
    positive_impact: ratio(fixed, n),
    negative_impact: ratio(broken, n),
    fix_rate: ratio(fixed, fixed + kept_wrong),
    break_rate: ratio(broken, broken + kept_right),
    ...faultShares(healthsOf(change)),
    peer_invalid: peerInvalidIn(change),
    adopted: adoptedIn(change),
  };
}

export function testRow(test: Comparison): Row {
  return { difference: test.difference, ...endsOf(test.interval()), p_blocked: test.p };
}
