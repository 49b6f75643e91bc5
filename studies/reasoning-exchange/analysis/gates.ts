import { fsum, greatest, groups, mean, range, sum } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { rose } from '../../../analysis/compare.js';
import { capitalised, decimal, listed, percent, present } from '../../../analysis/wording.js';
import { randomFrom } from '../../../core/values/random.js';
import { excerpt } from '../../../core/values/text.js';
import type { Decision } from '../facts.js';
import { decide } from '../gate.js';
import { POLICIES, type Policy } from '../params.js';
import { routeFor } from '../routing-table.js';
import { settled } from '../scores.js';
import { standing, type Case, type Choice } from './cases.js';
import { changeOf, rowOf, testRow, type Change } from './change.js';
import { gatesFigure } from './figures.js';
import type { Options } from './options.js';
import type { Reader, Readers } from './readers.js';
import { table, type Entry } from './results.js';
import { netValue, reviewUsage, worthTest } from './worth.js';

interface ScoredGate extends Entry {
  /** `routing` is learned on other folds; `routing_table` follows the table that the sweep has. */
  policy: Policy | 'routing_table';
  /** From the initial to the standing answer, without abstentions. */
  change: Change;
  worth(entry: Case): number;
}

export function gates(readers: Readers, options: Options): Part {
  const byReader = readers.all.map((reader) => scoreGates(reader, options));
  const scores = byReader.flat();
  const advantages = byReader.flatMap((own) => advantagesOf(own, options));

  return [
    table(readers, 'gates', scores, scores.flatMap(warningsOf)),
    table(readers, 'gate_advantage', advantages),
    () => gatesFigure(scores),
  ];
}

/** The cases that routing sends to review, each judged only by its domain's other folds. */
function heldOutRoutes(cases: Case[], options: Options): Set<Case> {
  // By the question's words, so that one that a file repeats under two ids stays in one fold.
  const foldOf = ({ item }: Case): number =>
    randomFrom('fold', item.question, ...item.options.toSorted()).integer(0, options.folds - 1);

  const reviewed = groups(cases, ({ item }) => item.domain).flatMap(([, inDomain]) => {
    const folds = inDomain.map(foldOf);
    const worths = inDomain.map((entry) => netValue(entry, 'always', 'review', options));
    const routes = range(options.folds).map(
      (heldOut) => settled(fsum(worths.filter((_, at) => folds[at] !== heldOut))) > 0,
    );
    return inDomain.filter((_, at) => routes[folds[at] ?? 0]);
  });
  return new Set(reviewed);
}

function tableRoute({ params, seat, item }: Case): boolean | undefined {
  return routeFor(params.routing ?? [], params.exchange, seat, item.domain);
}

function scoreGates(reader: Reader, options: Options): ScoredGate[] {
  const { params, cases } = reader;

  function score(name: ScoredGate['policy'], decisionOf: (entry: Case) => Decision): ScoredGate {
    const policy = name === 'routing_table' ? 'routing' : name;
    const worth = (entry: Case): number => netValue(entry, policy, decisionOf(entry), options);
    const usage = cases.flatMap((it) => [it.usage.own, ...reviewUsage(it, policy, decisionOf(it))]);
    const known = usage.every(({ tokens }) => !Number.isNaN(tokens));
    const after = (entry: Case): Choice | null => standing(entry, decisionOf(entry));
    const before = (entry: Case): Choice => entry.initial;
    const change = changeOf({ reader, stage: 'gated', control: 'initial', before, after });

    const row = {
      ...rowOf(change),
      mode: reader.gated ? 'live' : 'shadow',
      policy: name,
      n: cases.length,
      coverage: change.pairs.length / cases.length,
      gain: change.test.difference,
      reviewed: mean(cases, (entry) => Number(decisionOf(entry) === 'review')) ?? 0,
      calls: sum(usage, ({ calls }) => calls) / cases.length,
      tokens: known ? sum(usage, ({ tokens }) => tokens) / cases.length : null,
      net_value: sum(cases, worth),
    };
    return { reader, row, policy: name, change, worth };
  }

  // A live gate left revisions unasked, so no other policy can be scored from its episodes.
  const live = params.gate === 'routing' ? 'routing_table' : params.gate;
  if (!reader.shadow) return reader.gated ? [score(live, ({ decision }) => decision)] : [];

  const { min_confidence = params.min_confidence, min_score = params.min_score } = options;
  const shadow = (policy: Policy, entry: Case, route: boolean | undefined): Decision => {
    const { initial, unanimous, signals } = entry;
    const evidence = { valid: initial.letter !== null, unanimous, signals, route };
    return decide(policy, evidence, { min_confidence, min_score });
  };

  const learned = heldOutRoutes(cases, options);
  const scores = POLICIES.filter((policy) => policy !== 'support' || params.monitor).map((policy) =>
    score(policy, (entry) => shadow(policy, entry, learned.has(entry))),
  );
  if (params.routing === null) return scores;
  return [...scores, score('routing_table', (e) => shadow('routing', e, tableRoute(e)))];
}

/** A gate is worth having only if it beats both never and always, so it meets the better of them. */
function advantagesOf(scores: ScoredGate[], options: Options): Entry[] {
  const plain = scores.filter(({ policy }) => policy === 'never' || policy === 'always');
  const rival = greatest(plain, ({ row }) => Number(row.net_value));
  if (!rival?.reader.main || rival.reader.gated) return [];

  const { reader, after: before } = rival.change;
  const control = rival.policy === 'never' ? 'initial' : 'revised';
  const described = ({ policy, change, row }: ScoredGate): string =>
    `"${policy}" gives ${percent(change.test.means[0])} at ${decimal(Number(row.calls), 2)} calls`;

  return scores
    .filter((it) => !plain.includes(it) && it.row.coverage === 1 && it.policy !== 'routing_table')
    .map((score) => {
      const change = changeOf({ ...score.change, control, before });
      const test = worthTest(change, (entry) => score.worth(entry) - rival.worth(entry), options);
      const name = `the gate "${score.policy}" for ${reader.name}`;
      const claim = { ...test, name, ...(!rose(test) && { p: 1, scores: new Map() }) };
      const wording: Entry['wording'] = () => ({
        found: `${capitalised(name)} is worth more than reviewing all answers or none`,
        notFound: `${capitalised(name)} is not clearly worth more than "${rival.policy}"`,
        figures: `${described(score)}, and ${described(rival)}`,
      });
      const row = { policy: score.policy, control: rival.policy, ...testRow(claim) };
      return { reader, row, claim, wording };
    });
}

function warningsOf({ reader, policy }: ScoredGate): string[] {
  const { name, cases } = reader;

  if (policy === 'low_confidence' || policy === 'support') {
    const signal = policy === 'support' ? 'score' : 'confidence';
    const count = cases.filter((it) => it.initial.letter && it.signals[signal] === null).length;
    const share = `${count} of ${cases.length} answers have no ${signal}`;
    return count === 0 ? [] : [`${name}: ${share}, and ${policy} sends those to review.`];
  }
  if (policy !== 'routing_table') return [];

  const unrouted = cases.filter((entry) => tableRoute(entry) === undefined);
  const domains = new Set(unrouted.map(({ item }) => item.domain ?? 'questions without a domain'));
  return present(
    'routing_table overstates its gain if the table was learned on these questions.',
    domains.size > 0 &&
      `${name}: the routing table has no row for ${excerpt(listed([...domains]))}; those answers are kept.`,
  );
}
