import { sum } from 'd3-array';
import { InputError } from '../../../core/input/errors.js';
import { parseInput } from '../../../core/input/parse-input.js';
import { randomFrom } from '../../../core/values/random.js';
import { protocolStudy } from '../../../studies/protocol/study.js';
import { SWEEPS } from '../../support/sweeps.js';
import { MODEL, play } from './play.js';

const { protocol, items } = SWEEPS.protocol;
const params = { ...SWEEPS.protocol.params, shape: 'ring' };

const VALUES = [
  ...[
    null,
    true,
    false,
    0,
    -1,
    1,
    2,
    2.5,
    1e21,
    '',
    ' ',
    [],
    {},
    [[]],
    [null],
    [1, 'a'],
    { size: 2 },
    { by: 'me.role' },
    { constructor: 1 },
  ],
  ...[
    'all',
    'me',
    'group',
    'partner',
    'heard',
    'item',
    'records',
    'none',
    'round',
    'seed',
    'player',
    'pairs',
    'free',
    'text',
    'toString',
  ],
  ...[
    'me.index',
    'me.agent > 1',
    'round > 1',
    'len(all)',
    'len(group)',
    'pick([1, 2])',
    'all.gift',
    'names',
    'item.size // 6',
    '{{ me }}',
    'a/b',
  ],
];

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((path) => [key, ...path]),
  ]);
}

/** The protocol with one value replaced, removed, or given another key. */
function mutant(seed: number) {
  const random = randomFrom('mutant', seed);
  const copy = JSON.parse(JSON.stringify(protocol));
  const path = random.pick(pathsIn(copy));
  const [parent, key] = [path.slice(0, -1).reduce((value, part) => value[part], copy), path.at(-1)];

  const change = random.uniform();
  if (change < 0.15) delete parent[key];
  else if (change < 0.3)
    parent[random.pick(['when', 'count', 'to', 'per', 'keep', 'valueOf'])] =
      VALUES[random.integer(0, VALUES.length - 1)];
  else parent[key] = VALUES[random.integer(0, VALUES.length - 1)];
  return {
    changed: JSON.parse(JSON.stringify(copy)),
    what: `${path.join('.')} in ${JSON.stringify(parent)}`,
  };
}

test('a protocol with any slip is refused with a place, or makes no more calls than were planned', async () => {
  const outcomes = { refused: 0, played: 0 };

  for (let seed = 1; seed <= Number(process.env.FUZZ_CASES ?? 40); seed++) {
    const { changed, what } = mutant(seed);
    try {
      const cell = parseInput(protocolStudy.params, { model: MODEL, ...params, protocol: changed });
      const { episode, of, facts } = await play(changed, undefined, {
        params,
        seed,
        columns: items[0],
      });
      protocolStudy.show(facts, episode);

      const planned = sum(protocolStudy.models(cell, episode.item, [seed]), ({ calls }) => calls);
      expect(of('model.replied').filter(({ attempt }) => attempt === 1).length).toBeLessThanOrEqual(
        planned,
      );
      outcomes.played++;
    } catch (error) {
      if (!(error instanceof InputError))
        throw new Error(`${what}: ${error.stack}`, { cause: error });
      expect(error.problems[0].path).not.toEqual([]);
      outcomes.refused++;
    }
  }
  expect(Math.min(outcomes.refused, outcomes.played)).toBeGreaterThan(5);
});
