import { z } from 'zod';
import type { Range } from '../../core/study/range.js';
import { defineStudy, type Study } from '../../core/study/study.js';
import type { Row } from '../../core/values/table.js';

/** A study that is never played, and has nothing but these measures. It takes any parameters. */
export function measuredStudy(...measures: (string | [name: string, range: Range])[]): Study {
  return defineStudy({
    name: 'measured',
    title: 'Measures alone',
    version: 1,
    params: z.looseObject({}),
    facts: z.object({ type: z.literal('episode.measured') }),
    models: () => [],
    initial: () => null,
    round: async () => [],
    evolve: () => null,
    done: () => true,
    tables: {
      measures: { columns: { measure: 'text', value: 'number' }, key: ['measure'], rows: () => [] },
    },
    measures: () =>
      measures.map((measure) => {
        const [name, range] = typeof measure === 'string' ? [measure] : measure;
        return { name, range, table: 'measures', column: 'value', where: { measure: name } };
      }),
  });
}

export function measureRows(values: Record<string, number | null>): Row[] {
  return Object.entries(values).map(([measure, value]) => ({ measure, value }));
}
