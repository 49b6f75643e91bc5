import type { Fact } from '../events/fact.js';
import type { Item } from '../items/item.js';
import type { StudyAnalysis } from './analysis.js';
import type { StudyCode, View } from './code.js';
import type { StudyData } from './data.js';
import type { StudyRules } from './rules.js';
import type { StudyView } from './view.js';

/** A kind of experiment. It is pure: the same replies always give the same facts. */
export interface Study<
  Params = unknown,
  I extends Item | null = Item | null,
  State = unknown,
  F extends Fact = Fact,
  Options = unknown,
>
  extends
    StudyRules<Params, I, State, F>,
    StudyData<Params, I, F>,
    StudyAnalysis<Params, I, F, Options>,
    StudyView<Params, I, F> {
  code?: StudyCode<Params, I, State, F>;
  /** From `code.fit`. */
  views?: Record<string, View>;
}

/** Infers a study's types from its parts. */
export function defineStudy<Params, I extends Item | null, State, F extends Fact, Options>(
  study: Study<Params, I, State, F, Options>,
): Study<Params, I, State, F, Options> {
  return study;
}
