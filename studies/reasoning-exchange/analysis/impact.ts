import type { Part } from '../../../analysis/combine.js';
import { rose } from '../../../analysis/compare.js';
import { healthWarnings } from '../../../analysis/health.js';
import type { Wording } from '../../../analysis/verdicts.js';
import { capitalised, percent } from '../../../analysis/wording.js';
import type { VerdictOf } from '../../../core/study/claim.js';
import type { Choice } from './cases.js';
import {
  changesOf,
  CONTROL_WORDS,
  healthsOf,
  movementOf,
  placeOf,
  rowOf,
  subjectOf,
  type Change,
  type Pairing,
} from './change.js';
import type { Readers } from './readers.js';
import { table, type Entry } from './results.js';

/** Changes over all domains, and in each. */
export type Changes = Record<'overall' | 'byDomain', Change[]>;

/** The paper's accounting of answers fixed and broken, and the same net of the controls. */
export function impact(readers: Readers, { overall, byDomain }: Changes, controls: Changes): Part {
  const answers = overall.flatMap(({ pairs }) => pairs.flatMap((it) => [it.before, it.after]));
  const anyUnread = answers.some(({ letter }) => letter === null);
  const valid = anyUnread ? changesOf(overall.map(readable), 'domain') : byDomain;
  const anySeverity = readers.all.some(({ cases }) => cases.some((c) => c.item.severity !== null));
  const bySeverity = anySeverity ? changesOf(overall, 'severity') : [];

  const faults = overall.flatMap((it) =>
    it.stage === 'judge' && !it.reader.main
      ? []
      : healthWarnings(capitalised(subjectOf(it)), healthsOf(it)),
  );
  const unmatched = controls.overall.flatMap(({ test, pairs, cases }) =>
    pairs.length < cases.length
      ? `On ${test.name}: only ${pairs.length} of ${cases.length} answers have a control.`
      : [],
  );
  const matched = controls.byDomain.filter(({ pairs }) => pairs.length > 0);
  // By domain, the advice speaks for the models, and rests on their tests and those against self.
  const judged = (it: Change): Entry => (it.stage === 'judge' && it.segment ? worded : tested)(it);
  const againstSelf = (it: Change): Entry => (it.control === 'self' ? tested : described)(it);
  const confoundIn = ({ reader, stage }: Change): string | undefined =>
    reader.source &&
    stage !== 'judge' &&
    !controls.overall.some((it) => it.reader === reader && it.control === 'self')
      ? 'that includes what a second look alone would do, which was not played'
      : undefined;

  return [
    table(
      readers,
      'impact_overall',
      overall.map((it) => worded(it, confoundIn(it))),
      faults,
    ),
    table(readers, 'impact', byDomain.map(judged), faults),
    table(readers, 'impact_severity', bySeverity.map(described)),
    table(readers, 'impact_valid', valid.map(described)),
    table(
      readers,
      'controls_overall',
      controls.overall.map((it) => worded(it)),
      unmatched,
    ),
    table(readers, 'controls', matched.map(againstSelf), unmatched),
    (verdictOf) => ({ warnings: poolingWarnings(overall, verdictOf) }),
  ];
}

/**
 * What revision does in each of the monitor's states. A state is picked by the initial answers, so
 * any second draw moves accuracy within it, and only the change net of `self` is claimed.
 */
export function states(readers: Readers, pairings: Pairing[]): Part {
  const [changes = [], net = []] = ['initial', 'self'].map((control) => {
    const monitored = pairings.filter(({ reader }) => reader.shadow && reader.params.embedder);
    const own = monitored.filter((it) => it.stage === 'revised' && it.control === control);
    return changesOf(own, 'state').filter(({ segment }) => segment !== null);
  });

  const agreed = changes.filter(({ reader, segment }) => reader.main && segment !== 'conflicting');
  const warnings = agreed
    .filter((it) => !agreed.some((other) => other !== it && other.reader === it.reader))
    .map(
      ({ reader, segment }) =>
        `${reader.name}: agreement_distance makes all agreement ${segment}. Choose it from the distances in the table signals.`,
    );

  return [
    table(readers, 'states', changes.map(described), warnings),
    table(
      readers,
      'states_controls',
      net.map((it) => worded(it)),
    ),
  ];
}

function described(change: Change): Entry {
  return { reader: change.reader, row: rowOf(change) };
}

/** The judge and the controls of a cell that is itself a control would only cost power. */
function tested(change: Change): Entry {
  const { reader, stage, control, test } = change;
  const wanted = reader.main || (stage !== 'judge' && control === 'initial');
  return { ...described(change), claim: wanted ? test : undefined };
}

function worded(change: Change, confound?: string): Entry {
  const { main, gated } = change.reader;
  const wording = (): Wording => ({ ...wordingOf(change), confound });
  return { ...tested(change), wording: main || gated ? wording : undefined };
}

function wordingOf(change: Change): Wording {
  const { reader, stage, control, segment, test } = change;
  const where = segment ? `In ${placeOf(change)}` : 'Over all questions';
  const figures = movementOf(change);

  if (stage !== 'judge' && control === 'initial') {
    const found = `${where}, ${reader.model} was ${rose(test) ? 'helped' : 'harmed'} by ${reader.action}`;
    return { found, notFound: `${where}, ${reader.name} did not clearly gain or lose`, figures };
  }
  const opening = `${where}, ${subjectOf(change)}`;
  const against = CONTROL_WORDS[control].replace('its', `${reader.model}'s`);
  const found = `${opening} was ${rose(test) ? 'more' : 'less'} accurate than ${against}`;
  return { found, notFound: `${opening} did not clearly differ from ${against}`, figures };
}

/** A cell's mean accuracy can rise on one model's gain while another loses. */
function poolingWarnings(overall: Change[], verdictOf: VerdictOf): string[] {
  const own = overall.filter(({ reader, stage }) => reader.main && stage !== 'judge');
  const helped = own.filter(({ test }) => rose(test) && verdictOf(test).holds);

  return own.flatMap(({ reader, test, fixed, broken }) => {
    if (broken <= fixed || !helped.some((it) => it.reader.cell === reader.cell)) return [];
    const [after, before] = test.means.map(percent);
    return `Accuracy after review pools the models, and hides that ${reader.name} went from ${before} to ${after} while another gained.`;
  });
}

function readable(pairing: Pairing): Pairing {
  const ifRead = (answer?: Choice | null): Choice | null => (answer?.letter ? answer : null);
  const { before, after } = pairing;
  return { ...pairing, before: (it) => ifRead(before(it)), after: (it) => ifRead(after(it)) };
}
