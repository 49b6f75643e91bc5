import { cross, sort } from 'd3-array';
import { endsOf } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import { shareOf } from '../../../analysis/health.js';
import { capitalised, decimal, interval } from '../../../analysis/wording.js';
import { auroc, bootstrapAuroc, type Scored } from '../../../stats/auroc.js';
import { FEWEST_CLUSTERS } from '../../../stats/bootstrap.js';
import { indexOf } from '../lettering.js';
import { scoresFor, type Scores } from '../scores.js';
import type { Case } from './cases.js';
import { withPeers } from './change.js';
import { signalsFigure } from './figures.js';
import type { Reader, Readers } from './readers.js';
import { table, type Entry } from './results.js';

const OUTCOMES = ['broken', 'fixed'] as const;
type Outcome = (typeof OUTCOMES)[number];

/** Each points the way of doubt. That is fixed beforehand, so an AUROC below 0.5 stays below. */
const SIGNALS = [
  { signal: 'disagreement', of: 'disagreement', sign: 1 },
  { signal: 'low_confidence', of: 'confidence', sign: -1 },
  { signal: 'distance', of: 'distance', sign: 1 },
  { signal: 'conflict', of: 'conflict', sign: 1 },
  { signal: 'low_support', of: 'support', sign: -1 },
  { signal: 'low_score', of: 'score', sign: -1 },
  { signal: 'low_margin', of: 'margin', sign: -1 },
] as const;

const FIRST_WEIGHTS = [0.25, 0.5, 0.75];
const PENALTIES = [0, 0.25, 0.5, 1];
/** A report takes dozens of these intervals, so each gets fewer resamples than usual. */
const RESAMPLES = 1000;
const THIN = `a test needs ${FEWEST_CLUSTERS} questions with such an answer and as many without`;

/** Only a right answer can be broken, and only a wrong one fixed. */
function atRisk({ cases }: Reader, outcome: Outcome): Case[] {
  const exposed = cases.filter(({ initial }) => initial.right === (outcome === 'broken'));
  return sort(exposed, ({ item }) => item.id);
}

function changed({ initial, revised }: Case): boolean {
  return revised?.right !== initial.right;
}

function scored(
  cases: Case[],
  scoreOf: (entry: Case) => number | boolean | null,
  sign = 1,
): (Scored & { cluster: string })[] {
  return cases.flatMap((entry) => {
    const [value, { cluster }] = [scoreOf(entry), entry.initial.unit];
    return value === null ? [] : { score: sign * Number(value), positive: changed(entry), cluster };
  });
}

/** Every signal is a claim, so that the best of them cannot pass for one chosen beforehand. */
function scoreSignals(reader: Reader): Entry[] {
  const measured = SIGNALS.filter(({ of }) => reader.cases.some((c) => c.signals[of] !== null));
  const answers = reader.cases.flatMap((it) => [it.initial, it.revised ?? []].flat());
  const invalid_share = shareOf('invalid', answers.map(withPeers));

  return cross(OUTCOMES, measured, (outcome, { signal, of, sign }) => {
    const cases = atRisk(reader, outcome).filter((entry) => entry.signals[of] !== null);
    const values = scored(cases, (entry) => entry.signals[of], sign);
    const area = bootstrapAuroc(values, { resamples: RESAMPLES });
    const auroc_disagreement = auroc(scored(cases, (entry) => entry.signals.disagreement));

    const [subject, object] = [signal.replace('_', ' '), `a ${outcome} answer of ${reader.name}`];
    const obstacle = area.clusters < FEWEST_CLUSTERS ? THIN : undefined;
    const claim = { name: `whether ${subject} foretells ${object}`, p: area.p, obstacle };
    const wording: Entry['wording'] = () => ({
      found: `${capitalised(subject)} foretells ${object}${Number(area.estimate) < 0.5 ? ', in reverse' : ''}`,
      notFound: `${capitalised(subject)} does not clearly foretell ${object}`,
      figures: `AUROC ${decimal(area.estimate, 2)}, ${interval(area.interval(), (end) => decimal(end, 2))}`,
    });

    const counts = { n: cases.length, events: cases.filter(changed).length, invalid_share };
    const areas = { auroc: area.estimate, ...endsOf(area.interval()), auroc_disagreement };
    const row = { outcome, signal, ...counts, ...areas, p: area.p };
    return { reader, row, claim: reader.main ? claim : undefined, wording };
  });
}

function sensitivityOf(reader: Reader, outcome: Outcome): Entry[] {
  if (!reader.params.monitor) return [];
  const cases = atRisk(reader, outcome).filter((entry) => entry.signals.score !== null);
  const firsts = reader.params.models.length > 2 ? [0.5] : FIRST_WEIGHTS;

  return cross(firsts, PENALTIES, (lambda_1, lambda_3) => {
    const lambda_2 = 1 - lambda_1;
    const scoresOf = ({ initial, support }: Case): Scores =>
      scoresFor(indexOf(String(initial.letter)), support, [lambda_1, lambda_2, lambda_3]);
    const low_score = auroc(scored(cases, (entry) => scoresOf(entry).score, -1));
    const low_margin = auroc(scored(cases, (entry) => scoresOf(entry).margin, -1));
    return { reader, row: { outcome, lambda_1, lambda_2, lambda_3, low_score, low_margin } };
  });
}

/** How well each of the monitor's signals foretells a change. */
export function signals(readers: Readers): Part {
  const shadow = readers.all.filter((reader) => reader.shadow);
  const results = shadow.flatMap(scoreSignals);

  return [
    table(readers, 'signal_auroc', results),
    table(readers, 'weight_sensitivity', cross(shadow, OUTCOMES, sensitivityOf).flat()),
    () => signalsFigure(results),
  ];
}
