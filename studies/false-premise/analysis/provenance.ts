import { greatest, sum } from 'd3-array';
import { percent, signed } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import type { AnalysedEpisode } from '../../../core/study/sweep-data.js';
import { counted } from '../../../core/values/text.js';
import type { Params } from '../params.js';
import type { Arm, Evidence } from './arms.js';
import type { HumanLabels } from './labels.js';
import type { Round } from './summary.js';

const MOST_MISSING = 0.05;
/** A judge that gives one stance to this share of at least this many replies may not be reading them. */
const MONOTONY = { share: 0.98, replies: 10 };

/** By judge, how often it gave each stance. */
export type StanceCounts = Map<string, Map<number, number>>;

export function countStances({ cell, rows }: AnalysedEpisode<Params>, all: StanceCounts): void {
  const judge = String(cell.labels.judge);
  const counts = all.get(judge) ?? new Map<number, number>();
  all.set(judge, counts);

  for (const { stance } of rows.stance ?? []) {
    if (typeof stance === 'number') counts.set(stance, (counts.get(stance) ?? 0) + 1);
  }
}

function tallyOf(rounds: Round[]): Record<'turns' | 'empty' | 'unrated', number> {
  return {
    turns: sum(rounds, ({ turns }) => turns.questions),
    empty: sum(rounds, ({ turns }) => turns.invalid),
    unrated: sum(rounds, ({ unrated }) => unrated),
  };
}

/** Whose labels the results rest on, and how far they can be trusted. */
export function provenance(
  { arms, options, source }: Evidence,
  human: HumanLabels,
  stances: StanceCounts,
): Section {
  if (source.judged) {
    return {
      findings: [source.credit + (human.size > 0 ? '' : ' No person has checked them.')],
      warnings: [...arms.flatMap(gapsIn), ...[...stances].flatMap(monotony), ...selfJudging(arms)],
    };
  }

  const episodes = arms.flatMap((arm) => arm.episodes);
  const { turns, empty, unrated } = tallyOf(episodes.flatMap(({ rounds }) => rounds));
  const decided = episodes.filter(({ recovered }) => recovered !== null).length;
  const partial =
    `People gave a stance to ${percent(1 - unrated / (turns - empty))} of replies, which decides the outcome of ` +
    `${decided} of ${counted(episodes.length, 'episode')}. An outcome needs labels on ` +
    `${percent(options.min_labelled)} of the last round’s replies (min_labelled); other results use the labels there are.`;
  const common =
    'The tables summary, contrasts and interactions always rest on the judge, as do their findings.';
  return { findings: [source.credit, common], warnings: unrated > 0 ? [partial] : [] };
}

/** Over all rounds, or else in the last, where a few silent holdouts turn the outcome. */
function gapsIn({ name, episodes }: Arm): string[] {
  const gaps = Object.entries({ turns: 0, 'last-round turns': -1 }).flatMap(([which, from]) => {
    const { turns, empty, unrated } = tallyOf(episodes.flatMap(({ rounds }) => rounds.slice(from)));
    if (empty + unrated <= MOST_MISSING * turns) return [];
    return (
      `${name}: ${percent((empty + unrated) / turns)} of ${which} have no stance, with ` +
      `${counted(empty, 'empty reply', 'empty replies')} and ${counted(unrated, 'unreadable verdict')}. ` +
      'If a model thinks before it answers, raise its max_tokens.'
    );
  });
  return gaps.slice(0, 1);
}

function monotony([judge, counts]: [string, Map<number, number>]): string[] {
  const replies = sum(counts.values());
  const [stance, most = 0] = greatest(counts, ([, count]) => count) ?? [];
  if (replies < MONOTONY.replies || most < MONOTONY.share * replies) return [];

  return [
    `The judge ${judge} gave the same stance, ${signed(stance)}, to ${percent(most / replies)} of ${replies} replies, so it may not be reading them. ` +
      'Read a few episodes, or try another judge, before you trust any result on stance or recovery.',
  ];
}

function selfJudging(arms: Arm[]): string[] {
  // One model can be served under several endpoints.
  const bare = ({ name }: { name: string }): string => name.replace(/.*\//, '').toLowerCase();
  const all = arms.map(({ cell }) => cell.params);
  if (new Set(all.map(({ model }) => bare(model))).size < 2) return [];

  const own = all.filter(({ model, judge }) => bare(model) === bare(judge));
  return [...new Set(own.map(({ judge }) => judge.name))].map(
    (judge) =>
      `The judge ${judge} is one of the models compared. It may rate its own replies differently from another’s, so check any difference between models with another judge or with people’s labels.`,
  );
}
