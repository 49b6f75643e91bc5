import { groups, sum } from 'd3-array';
import { z } from 'zod';
import type { Cause } from '../events/cause.js';
import type { Limits } from '../sweep/file.js';
import { counted } from '../values/text.js';
import type { Endpoints } from './endpoint.js';
import { splitModelName } from './model.js';
import { servedAs, isVersion, SET_ASIDE } from './served.js';

export const tokensSchema = z.object({
  input_tokens: z.number(),
  /** The parts of `input_tokens` that the server read from its prompt cache, and wrote to it. */
  cached_tokens: z.number(),
  cache_write_tokens: z.number(),
  output_tokens: z.number(),
});
export type Tokens = z.infer<typeof tokensSchema>;

export function tokensBy(count: (kind: keyof Tokens) => number): Tokens {
  return {
    input_tokens: count('input_tokens'),
    cached_tokens: count('cached_tokens'),
    cache_write_tokens: count('cache_write_tokens'),
    output_tokens: count('output_tokens'),
  };
}

/** What one model, as served under one digest or name, was paid for. A shared call counts once. */
export const spendSchema = z.object({
  model: z.string(),
  served: z.string(),
  calls: z.number(),
  /** Replies copied from another sweep, which cost nothing here. */
  reused: z.number(),
  /** Calls for which the server reported no token counts. */
  unmetered: z.number(),
  ...tokensSchema.shape,
  /** Null when the model has no price. */
  cost: z.number().nullable(),
});
export type Spend = z.infer<typeof spendSchema>;

export type Usage = Omit<Spend, 'cost'>;

/** Null when the model has no price. */
export function costOf(endpoints: Endpoints, usage: Tokens & { model: string }): number | null {
  const { endpoint, model } = splitModelName(usage.model);
  const prices = endpoints.get(endpoint)?.prices ?? {};
  const price = Object.hasOwn(prices, model) ? prices[model] : undefined;
  if (!price) return null;

  const { input_tokens, cached_tokens, cache_write_tokens, output_tokens } = usage;
  const { input, cached_input = input, cache_write = input, output } = price;
  // A server that counts wrongly must not make a cost negative, or no limit would be reached.
  const plain = Math.max(0, input_tokens - cached_tokens - cache_write_tokens);

  const read = plain * input + cached_tokens * cached_input + cache_write_tokens * cache_write;
  return (read + output_tokens * output) / 1e6;
}

export function priced(endpoints: Endpoints, usage: Usage[]): Spend[] {
  return usage.map((row) => ({ ...row, cost: costOf(endpoints, row) }));
}

export const totalsSchema = z.object({
  calls: z.number(),
  tokens: z.number(),
  /** Of the models that have a price; null when none has. */
  cost: z.number().nullable(),
});
export type Totals = z.infer<typeof totalsSchema>;

export function totalsOf(spend: Omit<Spend, 'served' | 'reused' | 'unmetered'>[]): Totals {
  return {
    calls: sum(spend, (row) => row.calls),
    tokens: sum(spend, (row) => row.input_tokens + row.output_tokens),
    cost: spend.some((row) => row.cost !== null) ? sum(spend, (row) => row.cost) : null,
  };
}

/** A generation that came as an error has no counts, even from a server that gives them. */
const isUnmetered = ({ unmetered, served }: Spend): boolean => unmetered > 0 && isVersion(served);

/** The reason to pause, if the spend has reached a limit or cannot be held to one. */
export function limitReached(limits: Limits, spend: Spend[]): Cause | null {
  const totals = totalsOf(spend);

  for (const kind of ['calls', 'tokens', 'cost'] as const) {
    const limit = limits[kind];
    if (limit === undefined) continue;

    const unknown = spend.find(
      (row) => isUnmetered(row) || (kind === 'cost' && row.calls > 0 && row.cost === null),
    );
    if (unknown && kind !== 'calls') {
      const lack = isUnmetered(unknown) ? 'reports no token counts' : 'has no price';
      return {
        code: 'unmetered',
        cause: `${unknown.model} ${lack}, so the limit on ${kind} cannot be held`,
        cure: `Limit calls instead: in the sweep file, or resume with --limit ${kind}=null --limit calls=N.`,
      };
    }
    if ((totals[kind] ?? 0) >= limit) {
      return {
        code: 'limit_reached',
        cause: `the limit on ${kind} (${limit.toLocaleString('en-US')}) is reached`,
        cure: `Raise limits.${kind} in the sweep file and run it again, or resume with --limit ${kind}=N.`,
      };
    }
  }
  return null;
}

/** The reason to pause, if a model's `fresh` replies come from another version than its earlier ones. */
export function modelChange(fresh: Usage[], all: Usage[]): Cause | null {
  const versionOf = ({ served }: Usage): string => servedAs(served, { unsent: [] });
  const named = all.filter((row) => isVersion(versionOf(row)));

  for (const now of fresh.filter((row) => isVersion(versionOf(row)))) {
    const others = named.filter((row) => row.model === now.model && row.served !== now.served);
    const [before] = others;
    if (!before || others.some((row) => versionOf(row) === versionOf(now))) continue;

    return {
      code: 'model_changed',
      cause: `${now.model} answered as ${versionOf(before)}, and now as ${versionOf(now)}`,
      cure: 'Bring the earlier model back, or use a new name. If you resume, a comparison whose arms had different models is withheld.',
    };
  }
  return null;
}

/** One warning per model that answered under more than one digest or name. */
export function changedModels(spend: Usage[]): string[] {
  const named = spend.filter(({ served }) => isVersion(served));

  return groups(named, (row) => row.model)
    .filter(([, rows]) => rows.length > 1)
    .map(([model, rows]) => {
      const forms = rows.map((row) => `${row.served} (${counted(row.calls + row.reused, 'call')})`);
      return `${model} changed during the sweep. It answered as ${forms.join(' and as ')}.`;
    });
}

/** One warning per model of whose replies over a twentieth were set aside. */
export function setAsideModels(spend: Usage[]): string[] {
  return groups(spend, (row) => row.model).flatMap(([model, rows]) => {
    const all = sum(rows, (row) => row.calls);
    const aside = sum(rows, (row) => (row.served === SET_ASIDE ? row.calls : 0));
    if (aside <= all / 20) return [];
    return `Of ${counted(all, 'reply', 'replies')} from ${model}, ${aside} were set aside for a trace under think: false or an unparsed tool call. No result rests on them.`;
  });
}
