import fc from 'fast-check';
import { labelCells } from '../../../core/cells/cell-labels.js';
import { cellOf } from '../../../core/cells/cell.js';
import { canonical } from '../../../core/values/hash.js';
import { ANGLES } from '../../../studies/false-premise/prompts.js';

const labelsOf = (values: unknown[]) =>
  labelCells(values.map((value) => cellOf({ value }))).cells.map(({ labels }) => labels.value);

test('models go by name, and by their settings only where the name is not enough', () => {
  const model = (name: string, temperature: number) => ({ name, temperature, max_tokens: 9 });

  expect(labelsOf([model('a/x', 0), [model('a/x', 1), model('a/y', 1)]])).toEqual([
    'a/x',
    'a/x + a/y',
  ]);
  expect(labelsOf([model('a/x', 0), model('a/x', 1)])).toEqual([
    'a/x temperature=0',
    'a/x temperature=1',
  ]);
});

test('different values never share a label, so an analysis cannot pool them', () => {
  const named = fc.record({
    name: fc.constantFrom('a', 'b', 'a + b'),
    size: fc.constantFrom(1, '1', 2),
  });
  const value = fc.oneof(
    fc.constantFrom(1, '1', true, 'true', null, 'null', 'a'),
    named,
    fc.array(named),
    fc.jsonValue(),
  );

  fc.assert(
    fc.property(fc.uniqueArray(value, { selector: canonical }), (values) => {
      const labels = labelsOf(values);
      expect(new Set(labels).size).toBe(values.length);
      expect(
        new Set(labels.filter((label) => label !== null).map((label) => typeof label)).size,
      ).toBeLessThanOrEqual(1);
    }),
    { seed: 1 },
  );
});

test('a long value that does not vary has the label that release 0.1.0 exported', () => {
  expect(labelsOf([ANGLES])).toEqual(['#6e238bfd']);
});
