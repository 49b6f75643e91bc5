import { groups, mode, sum } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { capitalised, percent, present, signed } from '../../../analysis/wording.js';
import { counted } from '../../../core/values/text.js';
import type { HumanLabels } from './labels.js';
import type { Outcome, Round } from './outcome.js';
import type { Corpus, Sample } from './samples.js';

const MOST_MISSING = 0.05;
/** A judge that gives one stance to this share of at least this many replies may not be reading them. */
const MONOTONY = { share: 0.98, replies: 10 };

function turnsIn(rounds: Round[]): Record<'turns' | 'empty' | 'unrated', number> {
  return {
    turns: sum(rounds, ({ turns }) => turns.questions),
    empty: sum(rounds, ({ turns }) => turns.invalid),
    unrated: sum(rounds, ({ unrated }) => unrated),
  };
}

/** Whose labels the results rest on, and how far they can be trusted. */
export function provenance(corpus: Corpus, all: Outcome[], human: HumanLabels): Part {
  const { samples, options, source } = corpus;
  if (source.judged) {
    return {
      findings: [source.credit + (human.size > 0 ? '' : ' No person has checked them.')],
      warnings: [
        ...samples.flatMap(gapsIn),
        ...present(monotonyIn(all)).map((it) => `${capitalised(it)}.`),
        ...selfJudging(samples),
      ],
    };
  }

  const { turns, empty, unrated } = turnsIn(all.flatMap(({ rounds }) => rounds));
  const decided = all.filter(({ value }) => value !== null).length;
  const partial =
    `People gave a stance to ${percent(1 - unrated / (turns - empty))} of replies, which decides the outcome of ` +
    `${decided} of ${counted(all.length, 'episode')}. An outcome needs labels on ` +
    `${percent(options.min_labelled)} of the last round’s replies (min_labelled); other results use the labels there are.`;
  const common =
    'The tables summary, contrasts and interactions always rest on the judge, as do their findings.';
  return { findings: [source.credit, common], warnings: unrated > 0 ? [partial] : [] };
}

/** Over all rounds, or else in the last, where a few silent holdouts turn the outcome. */
function gapsIn({ name, observations }: Sample): string[] {
  const gaps = Object.entries({ turns: 0, 'last-round turns': -1 }).flatMap(([which, from]) => {
    const rounds = observations.flatMap((it) => it.rounds.slice(from));
    const { turns, empty, unrated } = turnsIn(rounds);
    if (empty + unrated <= MOST_MISSING * turns) return [];
    return (
      `${name}: ${percent((empty + unrated) / turns)} of ${which} have no stance, with ` +
      `${counted(empty, 'empty reply', 'empty replies')} and ${counted(unrated, 'unreadable verdict')}. ` +
      'If a model thinks before it answers, raise its max_tokens.'
    );
  });
  return gaps.slice(0, 1);
}

/** Why nothing may be claimed from a judge's stances, if it answers alike whatever it reads. */
export function monotonyIn(all: Outcome[]): string | undefined {
  return groups(all, ({ unit }) => unit.cell.labels.judge).flatMap(monotony)[0];
}

function monotony([judge, all]: [unknown, Outcome[]]): string[] {
  const stances = all.flatMap((it) => it.stances);
  const [replies, stance] = [stances.length, mode(stances)];
  const most = stances.filter((it) => it === stance).length;
  if (replies < MONOTONY.replies || most < MONOTONY.share * replies) return [];

  return [
    `the judge ${judge} gave the same stance, ${signed(stance)}, to ${percent(most / replies)} of ${replies} replies, so it may not be reading them; ` +
      'to settle it, label some replies yourself, or try another judge',
  ];
}

function selfJudging(samples: Sample[]): string[] {
  // One model can be served under several endpoints.
  const bare = ({ name }: { name: string }): string => name.replace(/.*\//, '').toLowerCase();
  const all = samples.map(({ params }) => params);
  if (new Set(all.map(({ model }) => bare(model))).size < 2) return [];

  const own = all.filter(({ model, judge }) => bare(model) === bare(judge));
  return [...new Set(own.map(({ judge }) => judge.name))].map(
    (judge) =>
      `The judge ${judge} is one of the models compared. It may rate its own replies differently from another’s, so check any difference between models with another judge or with people’s labels.`,
  );
}
