// What the common analysis says: the answer to the sweep's question, a few more findings, and a count of the rest.
import { groups, least, sort } from 'd3-array';
import type { Claim, VerdictOf } from '../../core/study/claim.js';
import { counted } from '../../core/values/text.js';
import type { Part } from '../combine.js';
import { allEffects, type Effect, type Effects } from '../effects.js';
import { stated, statedInBrief } from '../verdicts.js';
import { listed, present } from '../wording.js';
import { mainEffectFigure, trendFigure } from './effect-figures.js';
import { averagedIn, effectWording, spreadWording } from './effect-wording.js';
import { figureName, type Evidence } from './evidence.js';
import { whatWasDone } from './fork.js';
import { interactionWording, type Interaction } from './interactions.js';

const MOST_IN_ANSWER = 2;
const MOST_FURTHER = { alone: 4, besideStudy: 2 };

export interface Tests extends Effects {
  interactions: Interaction[];
}

export interface Answer {
  text: string;
  /** The tests that it speaks for. */
  effects: Effect[];
  interaction: Interaction | undefined;
  /** Those that only an answer has. */
  figures: Part;
  /** The names of the figures that would show it, the best first. */
  shownBy: string[];
}

/** The primary tests. Without any, the headline along the first axis, unless the study speaks for itself. */
function asked(evidence: Evidence, tests: Tests, verdictOf: VerdictOf): Effect[] {
  const { primary, brief, forked } = evidence;
  if (primary) return allEffects(tests).filter(({ isPrimary }) => isPrimary);

  const [first] = tests.mainEffects;
  if (!first || (brief && !forked)) return [];

  const axis = tests.mainEffects.some((it) => it.axis === 'sweep') ? 'sweep' : first.axis;
  const isAsked = (it: Effect): boolean => it.measure === first.measure && it.axis === axis;
  const trends = tests.trends.filter(isAsked);
  return trends.some(({ comparison }) => verdictOf(comparison).holds)
    ? trends
    : tests.mainEffects.filter(isAsked);
}

export function answerIn(
  evidence: Evidence,
  tests: Tests,
  verdictOf: VerdictOf,
): Answer | undefined {
  const effects = asked(evidence, tests, verdictOf);
  const adjusted = ({ claim }: { claim?: Claim | undefined }): number =>
    (claim && verdictOf(claim).adjusted) ?? 1;
  const clearest = least(effects, (it) => adjusted(it) - Number(verdictOf(it.comparison).holds));
  if (!clearest) return undefined;

  const { measure, axis, isTrend, comparison } = clearest;
  const compared = evidence.primary?.byCell ? 'contrasts' : 'main_effects';
  const sentences = statedInBrief(effects, effectWording, verdictOf, {
    about: axis === null ? measure.label : `the effect of ${axis} on ${measure.label}`,
    table: isTrend ? 'trends' : compared,
    most: MOST_IN_ANSWER,
  });

  const related = tests.interactions.filter(
    ({ at, by }) => at.measure === measure && [at.axis, by].includes(axis ?? ''),
  );
  const interaction = least(
    related.filter((it) => verdictOf(it.comparison).holds),
    adjusted,
  );
  const { verdict, holds } = verdictOf(comparison);
  const spread = effects.length === 1 && verdict !== 'withheld' && spreadWording(clearest, holds);
  const others = averagedIn(clearest);
  const isSteady =
    !interaction &&
    others.length > 0 &&
    related.some((it) => verdictOf(it.comparison).verdict === 'unclear');
  const steady = `no clear sign that the effect depends on ${listed(others, 'disjunction')}`;

  const isPooled = effects.some(({ parts }) => parts.length > 0);
  const pooled = isPooled && !isTrend ? mainEffectFigure(effects, evidence, verdictOf) : {};
  const kinds = present(measure.isSurvival && 'survival', 'trend', 'effect', 'summary', 'rounds');
  return {
    text: present(
      whatWasDone(evidence),
      ...sentences,
      spread
        ? `${spread}${isSteady ? `, and there is ${steady}` : ''}.`
        : isSteady && verdict !== 'withheld' && `There is ${steady}.`,
      interaction && stated(verdictOf(interaction.comparison), interactionWording(interaction)),
    ).join(' '),
    effects,
    interaction,
    figures: isTrend ? trendFigure(effects, evidence) : pooled,
    shownBy: kinds.map((kind) => figureName(kind, measure)),
  };
}

/** One sentence at most for each measure and axis: its trend, its main effect, or else its clearest contrast. */
export function furtherFindings(
  evidence: Evidence,
  tests: Tests,
  answer: Answer | undefined,
  verdictOf: VerdictOf,
): string[] {
  const room = MOST_FURTHER[evidence.brief && !evidence.forked ? 'besideStudy' : 'alone'];
  const topicOf = ({ measure, axis }: Effect): string => `${measure.name}\n${axis}`;
  const isShown = ({ comparison }: Effect | Interaction): boolean =>
    verdictOf(comparison).holds || verdictOf(comparison).lead;

  const { effects: answering = [], interaction } = answer ?? {};
  const settled = new Set(answering.filter(isShown).map(topicOf));
  const effects = allEffects(tests).filter((it) => it.claim && !answering.includes(it));
  const interactions = tests.interactions.filter((it) => it !== interaction);
  const clearestOf = <T extends Effect | Interaction>(all: T[], rank: (it: T) => number): T[] =>
    sort(all, rank, ({ comparison }) => verdictOf(comparison).adjusted).slice(0, 1);

  const mainEffects = new Set(tests.mainEffects);
  const rankOf = (it: Effect): number => [it.isTrend, mainEffects.has(it), true].indexOf(true);
  const shown = groups(effects.filter(isShown), topicOf).flatMap(([topic, own]) =>
    settled.has(topic) ? [] : clearestOf(own, rankOf),
  );
  const depending = groups(
    interactions.filter(isShown),
    ({ at, by }) => `${topicOf(at)} ${by}`,
  ).flatMap(([, own]) =>
    own[0]?.at.measure === interaction?.at.measure && own[0]?.by === interaction?.by
      ? []
      : clearestOf(own, () => 0),
  );

  // While the main effects are few, those that show nothing are worth a sentence too.
  const main = effects.filter((it) => mainEffects.has(it) && !shown.includes(it));
  const isFew =
    !evidence.brief &&
    answer !== undefined &&
    shown.length + depending.length + main.length <= room;
  const rest = main.filter(({ comparison }) =>
    comparison.obstacle
      ? !answer && !evidence.brief
      : isFew || verdictOf(comparison).verdict === 'withheld',
  );

  const told = [
    ...shown.map((it) => ({ ...it, wording: effectWording(it) })),
    ...depending.map((it) => ({ ...it, wording: interactionWording(it) })),
    ...rest.slice(0, isFew ? room : 1).map((it) => ({ ...it, wording: effectWording(it) })),
  ].slice(0, room);

  const said = new Set(told.map(({ comparison }) => comparison));
  const untold = [...effects, ...interactions].filter(({ comparison }) => !said.has(comparison));
  return [
    ...told.map(({ comparison, wording }) => stated(verdictOf(comparison), wording)),
    ...(untold.length > 0
      ? [account(untold.map(({ comparison }) => verdictOf(comparison).verdict))]
      : []),
  ];
}

function account(verdicts: string[]): string {
  const count = (verdict: string): number => verdicts.filter((it) => it === verdict).length;
  const parts = present(
    count('effect') && counted(count('effect'), 'shows an effect', 'show an effect'),
    count('unclear') && counted(count('unclear'), 'is unclear', 'are unclear'),
    count('withheld') && counted(count('withheld'), 'is withheld', 'are withheld'),
  );
  const which =
    parts.length > 1 ? `of which ${listed(parts)}` : `which ${parts[0]?.replace(/^\S+ /, '')}`;
  return `The tables have ${counted(verdicts.length, 'more comparison')} of cells, ${which}.`;
}
