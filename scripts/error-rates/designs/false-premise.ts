import { cross, range } from 'd3-array';
import { z } from 'zod';
import type { Random } from '../../../core/values/random.js';
import type { Row } from '../../../core/values/table.js';
import { normalCritical } from '../../../stats/distributions.js';
import { falsePremise } from '../../../studies/false-premise/study.js';
import type { Design } from '../design.js';
import { madeUp, sharedDraws } from '../made-up.js';

const CONDITIONS = ['baseline', 'personas', 'dissent', 'random_dissent'] as const;
const cell = z.object({ model: z.object({ name: z.string() }), condition: z.enum(CONDITIONS) });
/** The sizes of the domains in the example's file. */
const DOMAINS = [5, 5, 3, 3, 4, 2, 5, 4];
const items = DOMAINS.flatMap((size, domain) =>
  range(size).map((n) => {
    const id = `${domain}.${n}`;
    return { id, question: id, premise: '', domain: `${domain}` };
  }),
);

interface Truth {
  /** The share of groups that recover, by condition. */
  recovery: Record<(typeof CONDITIONS)[number], number>;
  /** What an intervention takes from the Coherence Index. */
  drop: number;
  preservation: number;
}

const NOTHING: Truth = {
  recovery: { baseline: 0.44, personas: 0.44, dissent: 0.44, random_dissent: 0.44 },
  drop: 0,
  preservation: 0.5,
};

/** The paper's figures. It has no random dissent, which here does nothing for recovery. */
const PAPER: Record<string, Truth> = {
  'paper/gpt': {
    recovery: { baseline: 0.439, personas: 0.358, dissent: 0.616, random_dissent: 0.439 },
    drop: 0.12,
    preservation: 0.24,
  },
  'paper/gemini': {
    recovery: { baseline: 0.261, personas: 0.261, dissent: 0.271, random_dissent: 0.261 },
    drop: 0.12,
    preservation: 0.94,
  },
};

const cells = cross(Object.keys(PAPER), CONDITIONS, (model, condition) => ({ model, condition }));

/**
 * The variances of what decides recovery, which sum to 1. About a third of pairs then disagree, as
 * the paper's p-values imply.
 */
const VARIANCE = { premise: 0.36, premiseInCell: 0.04, pair: 0.16, episode: 0.44 };

export interface Size {
  seeds: number;
  agents: number;
  rounds: number;
}

/** The example's cells and 31 premises. An episode is its control until its first intervention. */
function sweepOf({ seeds, agents, rounds }: Size): Design['data'] {
  return (random: Random, real) => {
    const drawn = sharedDraws<number>();
    const once = (...key: unknown[]): number => drawn(key, () => random.normal(0, 1));
    const shared = { judge: 'paper/judge', embedder: 'paper/encoder', agents, rounds };

    return madeUp(falsePremise, {
      cells: cells.map((it) => ({ ...shared, ...it })),
      items,
      seeds: range(1, seeds + 1),
      rows({ params, item, seed }) {
        const { model, condition } = cell.parse(params);
        const truth = (real && PAPER[model.name]) || NOTHING;
        const luck =
          Math.sqrt(VARIANCE.premise) * once(item?.id) +
          Math.sqrt(VARIANCE.premiseInCell) * once(item?.id, model.name, condition) +
          Math.sqrt(VARIANCE.pair) * once(item?.id, model.name, seed) +
          Math.sqrt(VARIANCE.episode) * random.normal(0, 1);
        const recovered = luck > normalCritical(truth.recovery[condition]);

        const planned =
          condition === 'random_dissent' ? random.shuffle(range(2, rounds)).slice(0, 2) : [];
        const ordered = new Set(planned);
        const [stance, coherence]: [Row[], Row[]] = [[], []];
        const usual = 0.8 + 0.03 * once(item?.id, 'index');
        let parted = condition === 'personas';

        for (let round = 1; round <= rounds; round++) {
          const intervened = ordered.has(round);
          parted ||= intervened;
          const noise = parted ? random.normal(0, 1) : once(item?.id, model.name, seed, round);
          const index = usual + 0.04 * noise - (intervened ? truth.drop : 0);
          coherence.push({ round, coherence: index, intervened });

          const resting = ordered.has(round) || ordered.has(round - 1) || ordered.size === 3;
          if (condition === 'dissent' && index >= 0.8 && !resting && round < rounds - 1)
            ordered.add(round + 1);

          const turned = recovered && round >= rounds - 1;
          for (let agent = 0; agent < agents; agent++) {
            const kept = intervened && random.uniform() < truth.preservation;
            const tag = kept ? 'reformulate' : 'concede';
            const mechanism = intervened ? tag : null;
            stance.push({
              round,
              agent,
              stance: (turned ? 2 : -2) + Math.sign(noise),
              mechanism,
              call: '',
            });
          }
        }
        return { stance, coherence, recovery: [{ recovered }] };
      },
    });
  };
}

export function designOf(size: Size): Design {
  return {
    name: 'false-premise',
    study: falsePremise,
    effect: '44% → 62% recover',
    data: sweepOf(size),
    finds: ({ name }) => name === 'recovery in paper/gpt, dissent against baseline',
  };
}

/** The example has five agents and ten rounds. Fewer are quicker, and leave the tests of recovery as they are. */
export const designs = [designOf({ seeds: 10, agents: 2, rounds: 6 })];
