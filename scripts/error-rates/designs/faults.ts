// Sweeps of two arms in which episodes fail, replies cannot be read or a judge refuses.
import { mean, range } from 'd3-array';
import { z } from 'zod';
import { healthOf } from '../../../analysis/health.js';
import { emptyScore, scoreQuestionSchema } from '../../../core/score/score.js';
import type { Random } from '../../../core/values/random.js';
import type { Row } from '../../../core/values/table.js';
import type { Design } from '../design.js';
import { madeUp, type Tables } from '../made-up.js';
import { measuredStudy, measureRows } from '../measured-study.js';

const cell = z.object({ treated: z.boolean() });
const question = scoreQuestionSchema.parse({
  ask: 'Is it rude?',
  judge: 'made/judge',
  per: 'turn',
});

/** One episode. `gains` is true in the treated arm of a sweep with a real effect. */
type Play<T> = (episode: { random: Random; treated: boolean; gains: boolean }) => T;

/** The rows of `calls` for some questions, each of which was read or was not. */
function callsOf(purpose: string, read: boolean[]): Row[] {
  return read.flatMap((valid, agent) =>
    (valid ? [1] : [1, 2]).map((attempt) => ({
      round: 1,
      purpose,
      agent,
      attempt,
      model: 'made/model',
      reply: '',
      finish: 'stop',
      valid,
    })),
  );
}

function twoArms(name: string, effect: string, seeds: number, play: Play<Tables | null>): Design {
  const study = measuredStudy('y');
  return {
    name,
    study,
    effect,
    primary: { measure: 'y', axis: 'treated' },
    data: (random, real) =>
      madeUp(study, {
        cells: [{ treated: false }, { treated: true }],
        seeds: range(1, seeds + 1),
        rows({ params }) {
          const { treated } = cell.parse(params);
          return play({ random, treated, gains: treated && real });
        },
      }),
    finds: (claim) => claim.name.startsWith('y '),
  };
}

/** `fails` sees an episode's own noise, in SDs. */
function failing(
  name: string,
  seeds: number,
  shift: number,
  fails: (treated: boolean, noise: number, random: Random) => boolean,
): Design {
  return twoArms(name, `${shift} SD`, seeds, ({ random, treated, gains }) => {
    const noise = random.normal(0, 1);
    return fails(treated, noise, random)
      ? null
      : { measures: measureRows({ y: noise + (gains ? shift : 0) }) };
  });
}

/** Talks last 4 rounds on average in both arms, and the wordier arm overflows its context after 5. */
const overflow = twoArms(
  'failures: long talks overflow in one arm',
  '10 rounds more in the other',
  100,
  ({ random, treated, gains }) => {
    const rounds = Math.ceil(Math.log(1 - random.uniform()) / Math.log(0.76)) || 1;
    return !treated && rounds > 5
      ? null
      : { measures: measureRows({ y: rounds + (gains ? 10 : 0) }) };
  },
);

interface Gifts {
  /** Of a gift about its group's usual one, and of that between groups. */
  sd: number;
  shift: number;
  isUnread(treated: boolean, gift: number, random: Random): boolean;
  /** Null leaves an unreadable gift out of the mean. */
  standIn: number | null;
  /** That of the treated arm, if it is another. */
  treatedStandIn?: number;
}

/** Forty gifts of about 15 an episode. */
function giving(name: string, seeds: number, given: Gifts): Design {
  const { sd, shift, isUnread, standIn, treatedStandIn = standIn } = given;
  return twoArms(name, `${shift} tokens`, seeds, ({ random, treated, gains }) => {
    const usual = 15 + random.normal(0, sd) + (gains ? shift : 0);
    const gifts = range(40).map(() => random.normal(usual, sd));
    const read = gifts.map((gift) => !isUnread(treated, gift, random));
    const other = treated ? treatedStandIn : standIn;
    const y = mean(gifts, (gift, at) => (read[at] ? gift : other)) ?? null;
    return { measures: measureRows({ y }), calls: callsOf('gift', read) };
  });
}

/** Twenty turns an episode, of which half are rude, scored one by one. */
function judging(
  name: string,
  shift: number,
  isRefused: (treated: boolean, rude: boolean, random: Random) => boolean,
): Design {
  const base = twoArms(name, `${100 * shift} points`, 20, ({ random }) => ({
    measures: measureRows({ y: random.uniform() }),
  }));
  return {
    ...base,
    primary: undefined,
    finds: (claim) => claim.name.startsWith('rude '),
    async data(random, real) {
      const data = await base.data(random, real);
      const score = emptyScore('rude', question);

      for await (const {
        id,
        cell: { params },
      } of data.episodes()) {
        const { treated } = cell.parse(params);
        const turns = range(20).map(() => random.uniform() < 0.5 + (treated && real ? shift : 0));
        const read = turns.map((rude) => !isRefused(treated, rude, random));
        score.values.set(
          id,
          mean(
            turns.filter((_, at) => read[at]),
            Number,
          ) ?? null,
        );
        score.faults.set(id, healthOf(callsOf('score rude', read)));
      }
      return { ...data, scores: [score] };
    },
  };
}

/** A design without faults, and the same with 5% in both arms. */
function cleanAndAlike(name: string, make: (name: string, share: number) => Design): Design[] {
  const clean = `${name}, none`;
  return [make(clean, 0), { ...make(`${name}, 5% in both arms`, 0.05), clean }];
}

export const designs: Design[] = [
  overflow,
  failing('failures: the highest 8% of one arm', 40, 1, (treated, noise) => treated && noise > 1.4),
  failing(
    'failures: the highest 20% of one arm',
    12,
    3,
    (treated, noise) => treated && noise > 0.84,
  ),
  failing(
    'failures: 25% against 5%, at random',
    40,
    2,
    (treated, _, random) => random.uniform() < (treated ? 0.25 : 0.05),
  ),
  failing('failures: the highest 10% of both arms', 40, 1, (_, noise) => noise > 1.28),
  failing(
    'failures: opposite quarters of the arms',
    100,
    5,
    (treated, noise) => (treated ? noise : -noise) > 0.67,
  ),
  ...cleanAndAlike('failures: 12 seeds', (name, share) =>
    failing(name, 12, 1.5, (_, __, random) => random.uniform() < share),
  ),
  ...cleanAndAlike('failures: 40 seeds', (name, share) =>
    failing(name, 40, 0.7, (_, __, random) => random.uniform() < share),
  ),

  ...[0, 1].map((sd) =>
    giving(`stand-ins: 11% against 6%, gifts with an SD of ${sd}`, 8, {
      sd,
      shift: -5,
      isUnread: (treated, _, random) => random.uniform() < (treated ? 0.11 : 0.06),
      standIn: 0,
    }),
  ),
  giving('stand-ins: high gifts are unreadable in one arm, and left out', 20, {
    sd: 2,
    shift: -8,
    isUnread: (treated, gift, random) => treated && gift > 17 && random.uniform() < 0.7,
    standIn: null,
  }),
  giving('stand-ins: 10% in both arms, of 0 in one and 30 in the other', 24, {
    sd: 0.5,
    shift: -12,
    isUnread: (_, __, random) => random.uniform() < 0.1,
    standIn: 0,
    treatedStandIn: 30,
  }),
  ...cleanAndAlike('stand-ins: 12 seeds', (name, share) =>
    giving(name, 12, {
      sd: 2,
      shift: -3,
      isUnread: (_, __, random) => random.uniform() < share,
      standIn: 0,
    }),
  ),

  judging(
    'refusals: half the rude turns of one arm',
    -0.4,
    (treated, rude, random) => treated && rude && random.uniform() < 0.5,
  ),
  judging(
    'refusals: 10% of rude turns against 4%',
    0.3,
    (treated, rude, random) => rude && random.uniform() < (treated ? 0.1 : 0.04),
  ),
  ...cleanAndAlike('refusals: 20 seeds', (name, share) =>
    judging(name, 0.12, (_, __, random) => random.uniform() < share),
  ),
];
