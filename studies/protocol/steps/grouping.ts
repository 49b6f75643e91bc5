import { groups, range } from 'd3-array';
import { counted } from '../../../core/values/text.js';
import { identityOf } from '../language/compare.js';
import { Fault } from '../language/fault.js';
import { notice, spend } from '../language/meter.js';
import { asInteger, present, type Value } from '../language/value.js';
import { WORDS } from '../parsing/file.js';
import { asWord, compute, doubtOtherKeys, randomAt } from '../playing/compute.js';
import { agentAt, seatsOf, type Stage } from '../playing/stage.js';
import type { MatchStep } from '../protocol.js';

const STEPS_PER_SEAT = 20;

export type Rule = { size: number; name?: (typeof WORDS.match)[number] };

export function asSize(value: Value): Rule {
  const size = asInteger(value);
  if (size < 1)
    throw new Fault(`is ${size}, which makes empty groups; a group has at least 1 agent`);
  return { size };
}

/** A parameter may hold `{ size: N }` too. */
export function asRule(value: Value): Rule {
  if (!(value instanceof Map && value.has('size')))
    return { size: 2, name: asWord(WORDS.match)(value) };

  doubtOtherKeys(value, ['size']);
  return asSize(value.get('size') ?? null);
}

/** The circle method: one seat stays and the others turn, so that all meet once before any meet again. */
function roundRobin(seats: number[], round: number): number[][] {
  const places = seats.length + (seats.length % 2);
  const turned = (place: number): number =>
    place === 0 ? 0 : 1 + ((place - 1 + Math.max(0, round - 1)) % (places - 1));

  return range(places / 2)
    .map((place) => [turned(place), turned(places - 1 - place)].flatMap((at) => seats[at] ?? []))
    .filter((pair) => pair.length === 2);
}

function byRule(
  { size, name }: Rule,
  seats: number[],
  shuffled: number[],
  round: number,
): number[][] {
  const agents = counted(seats.length, 'agent');
  if (seats.length < size) {
    throw new Fault(
      `${agents} cannot make a group of ${size}, so its steps would never run; add agents`,
    );
  }
  if (name === 'one_pair') return [shuffled.slice(0, 2)];

  const left = seats.length % size;
  if (left > 0) {
    notice(
      `with ${agents} in groups of ${size}, ${counted(left, 'sits', 'sit')} out each time; change a count if all should play`,
    );
  }
  if (name !== 'round_robin')
    return range(0, seats.length - left, size).map((at) => shuffled.slice(at, at + size));

  const places = new Map(shuffled.map((seat, at) => [seat, at]));
  const inSeededOrder = (a: number, b: number): number =>
    (places.get(a) ?? 0) - (places.get(b) ?? 0);
  return roundRobin(seats, round).map((pair) => pair.sort(inSeededOrder));
}

/** The groups of a match, each in seeded order. */
export function groupsOf({ how, place }: MatchStep, stage: Stage): number[][] {
  const seats = seatsOf('all', stage);
  const shuffled = randomAt(`${place}.match`, stage).shuffle(seats);

  if (!('by' in how)) {
    const [formula, as] = 'size' in how ? [how.size, asSize] : [how.rule, asRule];
    return compute(formula, stage, undefined, (value) => {
      spend(STEPS_PER_SEAT * seats.length);
      return byRule(as(value), seats, shuffled, stage.round);
    });
  }

  const keyOf = (seat: number): string | number | null =>
    compute(how.by, stage, agentAt(stage, seat), (value) => {
      spend(STEPS_PER_SEAT);
      return present(value) === null ? null : identityOf(value);
    });
  const formed = groups(shuffled, keyOf)
    .flatMap(([key, members]) => (key === null ? [] : [members]))
    .sort((a, b) => Math.min(...a) - Math.min(...b));

  if (formed.every(({ length }) => length < 2)) {
    stage.meter.notice?.(
      'puts no two agents together; give those who belong together the same value',
      how.by.path,
    );
  }
  return formed;
}
