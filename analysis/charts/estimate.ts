import type { Interval } from '../../stats/bootstrap.js';

/** An estimate with the ends of its band or bar, where it has one. */
export interface Estimate {
  /** Each panel is a chart of its own, under this heading. */
  panel?: string;
  /** Where panels have scales of their own, those with the same name here still share one. */
  scale?: string;
  /** Told apart by colour and shape. */
  series?: string;
  value: number | null;
  low?: number | null;
  high?: number | null;
}

/** `low` and `high` for an interval that may be missing. */
export function endsOf(range: Interval | null | undefined): Record<keyof Interval, number | null> {
  return { low: range?.low ?? null, high: range?.high ?? null };
}

/** `value`, `low` and `high` for mean ± SEM. */
export function withSem({ mean, sem }: { mean: number | null; sem: number | null }): Estimate {
  if (mean === null || sem === null) return { value: mean, low: null, high: null };
  return { value: mean, low: mean - sem, high: mean + sem };
}
