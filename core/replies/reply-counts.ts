import { flatRollup, sum } from 'd3-array';
import { z } from 'zod';
import { isSaid } from '../calls/kinds.js';
import { askOf } from '../calls/tools.js';
import type { Cause } from '../events/cause.js';
import { isModelReplied, isPaid, type ModelReplied } from '../events/episode-facts.js';
import type { Fact } from '../events/fact.js';
import type { Limits } from '../sweep/file.js';
import { counted } from '../values/text.js';
import { isCut, isRefused } from './ending.js';
import { isRefusal } from './refusal.js';
import { FLAWS, sharesText, type Flaw } from './reply-shares.js';
import { withoutThinking } from './thinking.js';

/** The default of `limits.unusable`. */
const MOST_UNUSABLE = 0.9;
/** Fewer replies than this say too little to pause for. */
const FEWEST_REPLIES = 20;

/** How one model's replies for one purpose went, in committed rounds. Each counts in one way only. */
export const replyCountSchema = z.object({
  model: z.string(),
  purpose: z.string(),
  replies: z.number().describe('Re-asks included, and embeddings not.'),
  unreadable: z.number(),
  cut: z.number(),
  refused: z.number(),
  split: z.number().describe('Texts that were too long for an embedder, and embedded in parts.'),
});
export type ReplyCount = z.infer<typeof replyCountSchema>;

function flawOf({ reply, finish, valid }: ModelReplied): Flaw | null {
  if (isRefused(finish) || isRefusal(withoutThinking(reply))) return 'refused';
  if (isCut(finish)) return 'cut';
  return valid ? null : 'unreadable';
}

export function countReplies(facts: Fact[]): ReplyCount[] {
  const tally = (group: ModelReplied[]): Omit<ReplyCount, 'model' | 'purpose'> => {
    const flaws = group.filter(isSaid).map(flawOf);
    const count = (flaw: Flaw): number => flaws.filter((found) => found === flaw).length;
    return {
      replies: flaws.length,
      unreadable: count('unreadable'),
      cut: count('cut'),
      refused: count('refused'),
      split: sum(group, ({ split }) => split),
    };
  };

  return flatRollup(
    facts.filter(isModelReplied).filter(isPaid),
    tally,
    ({ model }) => model,
    ({ purpose }) => purpose,
  ).map(([model, purpose, counts]) => ({ model, purpose, ...counts }));
}

const CURES: Record<Flaw, string> = {
  cut:
    "They reach max_tokens, which a thinking model can use up before it answers. Raise the model's " +
    'max_tokens, or set think: false on it',
  unreadable:
    'Read them in the table "calls". Use a model that can follow the prompt, or a server that holds it to the schema',
  refused: 'Read them in the table "calls". Reword the prompt, or use another model',
};

/** Each model as a whole, and then for each purpose: a judge that always fails is lost among its agents. */
function groupsOf(counts: ReplyCount[]): ReplyCount[][] {
  const models = flatRollup(
    counts,
    (rows) => rows,
    ({ model }) => model,
  );
  // A turn that few of an ask's tool loops reach does not speak for the ask.
  const replies = new Map(counts.map((it) => [`${it.model} ${it.purpose}`, it.replies]));
  const common = counts.filter((it) => {
    const asks = replies.get(`${it.model} ${askOf(it.purpose)}`) ?? 0;
    return it.replies >= Math.min(FEWEST_REPLIES, asks / 2);
  });
  return [...models.map(([, rows]) => rows), ...common.map((count) => [count])];
}

function overShare(counts: ReplyCount[], most: number, fewest: number): Cause | null {
  for (const rows of groupsOf(counts)) {
    const total = (key: Flaw | 'replies'): number => sum(rows, (row) => row[key]);
    const [replies, unusable] = [total('replies'), sum(FLAWS, total)];
    if (replies < fewest || unusable <= most * replies) continue;

    const [flaw = 'cut'] = FLAWS.toSorted((a, b) => total(b) - total(a));
    const asked = rows.length === 1 ? ` for "${rows[0]?.purpose}"` : '';
    return {
      code: 'unusable_replies',
      cause: `of ${counted(replies, 'reply', 'replies')} from ${rows[0]?.model}${asked}, ${sharesText(rows)}`,
      cure: `${CURES[flaw]}, and run it under a new name.`,
    };
  }
  return null;
}

/** The reason to pause, if a model's replies are nearly all of no use. */
export function tooManyUnusable(limits: Limits, counts: ReplyCount[]): Cause | null {
  const found = overShare(counts, limits.unusable ?? MOST_UNUSABLE, FEWEST_REPLIES);
  const insist =
    'If the experiment expects such replies, set limits.unusable to 1 in the sweep file, or resume with --limit unusable=1.';
  return found && { ...found, cure: `${found.cure} ${insist}` };
}

/** What a reader of the results has to know about the replies behind them. */
export function replyWarnings(counts: ReplyCount[]): string[] {
  const unusable = overShare(counts, MOST_UNUSABLE, 1);
  const split = counts
    .filter((count) => count.split > 0)
    .map(
      ({ model, split }) =>
        `${counted(split, 'text was', 'texts were')} too long for ${model}, and embedded in parts whose vectors were averaged.`,
    );
  if (!unusable) return split;
  return [`Nearly no reply was usable, so the results say little: ${unusable.cause}.`, ...split];
}
