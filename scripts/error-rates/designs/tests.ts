// The kinds of primary test, unplanned looks, copies and ties.
import { cross, range } from 'd3-array';
import { SHARE } from '../../../core/study/range.js';
import { isRecord } from '../../../core/values/is-record.js';
import type { Random } from '../../../core/values/random.js';
import type { Row } from '../../../core/values/table.js';
import type { Design } from '../design.js';
import { madeUp, sharedDraws } from '../made-up.js';
import { measuredStudy, measureRows } from '../measured-study.js';

interface Episode {
  random: Random;
  real: boolean;
  /** A parameter. */
  at(name: string): number;
  item: number;
  seed: number;
  /** The same draw for the same key throughout a sweep. */
  once(...key: unknown[]): number;
}

interface Shape extends Partial<Pick<Design, 'study' | 'primary' | 'sizes' | 'finds' | 'isTrue'>> {
  cells: Row[];
  seeds: number;
  items?: number;
  /** Null is a failure. */
  play(episode: Episode): Record<string, number> | null;
  /** With it, every call is at temperature 0 and has this prompt. */
  prompt?(episode: Episode): string;
}

function design(
  name: string,
  effect: string,
  { cells, seeds, items, play, prompt, ...rest }: Shape,
): Design {
  const { study = measuredStudy('y') } = rest;
  return {
    name,
    study,
    effect,
    primary: { measure: 'y', axis: 'x' },
    finds: (claim) => Boolean(claim.primary),
    ...rest,
    data(random, real) {
      const drawn = sharedDraws<number>();
      const once: Episode['once'] = (...key) => drawn(key, () => random.normal(0, 1));

      return madeUp(study, {
        cells,
        seeds: range(1, seeds + 1),
        items: items ? range(items).map((id) => ({ id: `${id}`, number: id })) : undefined,
        rows({ id, params, item, seed }) {
          const at: Episode['at'] = (key) => Number(isRecord(params) && params[key]);
          const episode = { random, real, at, item: Number(item?.id), seed, once };
          const asked = {
            round: 1,
            purpose: 'act',
            agent: 0,
            attempt: 1,
            model: 'made/model',
            finish: 'stop',
          };
          const calls = prompt
            ? [
                {
                  ...asked,
                  reply: '',
                  valid: true,
                  call: id,
                  temperature: 0,
                  prompt: prompt(episode),
                },
              ]
            : [];
          const measures = play(episode);
          return measures && { measures: measureRows(measures), calls };
        },
      });
    },
  };
}

const arms = (count: number): Row[] => range(count).map((x) => ({ x }));
const shifted =
  (size: number): Shape['play'] =>
  ({ random, real, at }) => ({ y: random.normal(real ? size * at('x') : 0, 1) });

export const designs = [
  design('main effect: 5 wordings', '0.5 SD', {
    cells: cross(range(2), range(5), (x, wording) => ({ x, wording: `w${wording}` })),
    seeds: 12,
    play: shifted(0.5),
  }),
  design('trend: 8 doses', '0.14 SD a dose', {
    cells: arms(8),
    seeds: 12,
    primary: { measure: 'y', axis: 'x', test: 'trend' },
    play: shifted(0.14),
  }),
  design('constant: normal', '1 SD', {
    cells: arms(1),
    seeds: 12,
    primary: { measure: 'y', against: 1.47 },
    play: ({ random, real }) => ({ y: random.normal(real ? 2.47 : 1.47, 1) }),
  }),
  design('constant: the highest 4% fail', '1.5 SD', {
    cells: arms(1),
    seeds: 100,
    primary: { measure: 'y', against: 1 },
    play({ random, real }) {
      const y = -Math.log(1 - random.uniform());
      return y > 3.2 ? null : { y: y + (real ? 1.5 : 0) };
    },
  }),
  design('constant: yes or no', '10% → 40%', {
    study: measuredStudy(['y', SHARE]),
    cells: arms(1),
    seeds: 24,
    primary: { measure: 'y', against: 0.1 },
    play: ({ random, real }) => ({ y: Number(random.uniform() < (real ? 0.4 : 0.1)) }),
  }),
  design('primary: one contrast of two is real', '1.5 SD in the other', {
    study: measuredStudy('y', 'a', 'b', 'c'),
    cells: range(3).map((x) => ({ x: `${x}` })),
    seeds: 20,
    play: ({ random, real, at }) => ({
      y: random.normal([0, 3, real ? 1.5 : 0][at('x')] ?? 0, 1),
      ...Object.fromEntries(['a', 'b', 'c'].map((name) => [name, random.normal(0, 1)])),
    }),
    finds: ({ name }) => name.startsWith('y at x=2'),
    isTrue: ({ name }) => name.startsWith('y at x=1'),
  }),
  design('extension: 6, 12, 24 and 48 seeds', '1 SD', {
    cells: arms(2),
    seeds: 48,
    sizes: [6, 12, 24, 48],
    play: shifted(1),
  }),
  design('copies: 12 items × 10 seeds', '20% → 90%', {
    study: measuredStudy(['y', SHARE]),
    cells: arms(2),
    items: 12,
    seeds: 10,
    prompt: ({ item }) => `${item}`,
    play: ({ once, real, at, item }) => ({
      y: Number(once(item, at('x')) > (real && at('x') ? -1.28 : 0.84)),
    }),
  }),
  design('copies: 40 seeds draw 8 prompts', '3 SD', {
    cells: arms(2),
    seeds: 40,
    prompt: ({ seed }) => `${seed % 8}`,
    play: ({ once, real, at, seed }) => ({ y: once(seed % 8, at('x')) + (real ? 3 * at('x') : 0) }),
  }),
  design('ties: 8 pairs, of which a fifth differ', 'nearly all gain a third', {
    study: measuredStudy(['y', SHARE]),
    cells: arms(2),
    seeds: 8,
    play: ({ random, real, at }) => ({
      y: Number(random.uniform() < (real && at('x') ? 0.99 : 0.11)) / 3,
    }),
  }),
];
