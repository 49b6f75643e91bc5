import { z } from 'zod';
import { defineStudy, type Study } from '../../core/study/study.js';
import type { Row } from '../../core/values/table.js';

/** A study that is never played, and has nothing but these measures. It takes any parameters. */
export function measuredStudy(...names: string[]): Study {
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
      names.map((name) => ({ name, table: 'measures', column: 'value', where: { measure: name } })),
  });
}

export function measureRows(values: Record<string, number | null>): Row[] {
  return Object.entries(values).map(([measure, value]) => ({ measure, value }));
}
