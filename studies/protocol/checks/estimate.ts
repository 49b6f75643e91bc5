import { max, range, rollups, sum } from 'd3-array';
import { BASELINE } from '../../../core/calls/model.js';
import { episodeOf } from '../../../core/episode/episode.js';
import { MAX_ROUNDS } from '../../../core/episode/round.js';
import type { Problem } from '../../../core/input/errors.js';
import type { DataRow } from '../../../core/items/read-rows.js';
import type { ModelUse } from '../../../core/study/rules.js';
import { counted } from '../../../core/values/text.js';
import { truthy } from '../language/value.js';
import { MOST_PASSES } from '../limits.js';
import { programOf, type Params, type Program } from '../params.js';
import { asCount } from '../playing/compute.js';
import { stepsIn, type AskStep, type Formula, type MatchStep, type Step } from '../protocol.js';
import { isLoneText, isRestated, mayBeFree } from '../replies/restating.js';
import { asRule, asSize } from '../steps/grouping.js';
import { foresee, type Foresight, type Moment, type Player } from './foresight.js';

/** Past this many seats × rounds × steps, a condition on `round` is taken to hold in each. */
const MOST_TURNS_TRIED = 20_000;
const CHARACTERS_PER_TOKEN = 4;
const TOKENS = { text: 80, other: 8, instruction: 25 };

export interface Estimate {
  uses: ModelUse[];
  /** Where the count had to fall back on a limit. */
  warnings: Problem[];
  steps: number;
  /** The formulas through which it depends on the item. */
  itemReaders: Formula[];
}

/** The calls that one ask can make to one model. */
interface Asked {
  step: AskStep;
  players: Player[];
  calls: number;
  /** Each of them may take a second call, to restate its prose. */
  restates: boolean;
  atOnce: number;
}

function askedIn(program: Program, sight: Foresight, warnings: Problem[]): Asked[] {
  const { protocol } = program;
  const mayHold = (when: Formula | undefined, moment: Moment): boolean =>
    !when || (sight.known(when, moment, truthy) ?? true);

  const isFree = (step: AskStep, moment: Moment): boolean =>
    mayBeFree(step) &&
    (isLoneText(step) || (sight.known(step.format, moment, (format) => format === 'free') ?? true));

  function most(formula: Formula, moment: Moment, limit: number, nouns: string): number {
    const count = sight.known(formula, moment, asCount(limit, nouns));
    if (count === undefined) {
      const message = `depends on how the episode goes, so plan counts the limit of ${counted(limit, nouns, nouns)}; for a closer count, give a fixed number and end early with "until"`;
      warnings.push({ path: formula.path, message });
    }
    return count ?? limit;
  }

  function seated(
    { how }: MatchStep,
    moment: Moment,
    seats: number,
  ): { seats: number; size?: number } {
    if ('by' in how) return { seats };
    const rule =
      'size' in how ? sight.known(how.size, moment, asSize) : sight.known(how.rule, moment, asRule);
    if (!rule) return { seats };

    const { size, name } = rule;
    // Inside another match, each of its groups has a pair of its own.
    if (name === 'one_pair' && !moment.inMatch) return { seats: 2, size };
    return { seats: moment.inMatch ? seats : seats - (seats % size), size };
  }

  function walk(steps: Step[], moment: Moment, seats: number, times: number): Asked[] {
    return steps.flatMap((step): Asked[] => {
      if (step.kind === 'set' || step.kind === 'record' || times === 0) return [];

      if (step.kind === 'ask') {
        const players = sight.players
          .filter(({ role, model }) => model && ['all', 'group', role.name].includes(step.who))
          .filter((me) => mayHold(step.when, { ...moment, me }));
        const isTogether = sight.known(step.order, moment, (order) => order === 'together') ?? true;
        const groups = moment.size ? seats / moment.size : 1;

        return rollups(
          players,
          (same) => same,
          ({ model }) => model?.name,
        ).map(([, same]) => {
          const asked = Math.min(same.length, seats);
          return {
            step,
            players: same,
            calls: times * asked,
            restates:
              isRestated(step, program) && same.some((me) => isFree(step, { ...moment, me })),
            atOnce: isTogether ? asked : Math.min(asked, Math.ceil(groups)),
          };
        });
      }
      if (!mayHold(step.when, moment)) return [];
      if (step.kind === 'repeat') {
        return walk(
          step.steps,
          moment,
          seats,
          times * most(step.times, moment, MOST_PASSES, 'passes'),
        );
      }
      const { seats: playing, size } = seated(step, moment, seats);
      return walk(step.steps, { ...moment, inMatch: true, size }, playing, times);
    });
  }

  const { length: seats } = sight.players;
  const rounds = most(protocol.rounds, { round: 0, isSetUp: true }, MAX_ROUNDS, 'rounds');
  const ends = [
    ...walk(protocol.before, { round: 0 }, seats, 1),
    ...walk(protocol.after, {}, seats, 1),
  ];
  const { length: warned } = warnings;

  const inAnyRound = walk(protocol.eachRound, {}, seats, rounds);
  if (
    !sight.neededRound() ||
    rounds * seats * stepsIn(protocol.eachRound).length > MOST_TURNS_TRIED
  )
    return [...ends, ...inAnyRound];

  warnings.length = warned;
  return ends.concat(
    range(1, rounds + 1).flatMap((round) => walk(protocol.eachRound, { round }, seats, 1)),
  );
}

/** Whether an agent has the same schema each time that it is asked. */
function isSteady({ step, players: [me] }: Asked, sight: Foresight): boolean {
  return step.fields
    .flatMap(({ choices, min, max, per }) => [choices, min, max, per])
    .every((formula) => !formula || (me && sight.known(formula, { me }, () => true)));
}

function tokensOf(
  asked: Asked[],
  sight: Foresight,
): Pick<ModelUse, 'inputTokens' | 'outputTokens' | 'conversation'> {
  const calls = sum(asked, (each) => each.calls);
  const meanOf = (tokens: (each: Asked) => number): number =>
    sum(asked, (each) => each.calls * tokens(each)) / (calls || 1);
  const size = (formula: Formula | undefined): number =>
    (formula?.source.length ?? 0) / CHARACTERS_PER_TOKEN;

  const reply = meanOf(({ step }) =>
    sum(step.fields, ({ type }) => (type === 'text' ? TOKENS.text : TOKENS.other)),
  );
  const prompt = meanOf(
    ({ step, players }) =>
      size(step.prompt) +
      TOKENS.instruction +
      (/heard|history/.test(step.prompt?.source ?? '') ? reply * (players.length - 1) : 0),
  );
  const system = meanOf(({ players }) => size(players[0]?.role.system));
  const earlier = meanOf(({ players }) =>
    Math.min(players[0]?.memory ?? 0, (calls / players.length - 1) / 2),
  );

  // Each ask has a schema of its own, and so fills the cache by itself.
  const asks = [...new Map(asked.map((each) => [each.step, each])).values()];
  const isCached = asks.every(
    (each) => each.players[0]?.memory === Infinity && isSteady(each, sight),
  );
  const conversation = { calls: (2 * earlier + 1) / asks.length, firstTokens: system + prompt };

  return {
    ...(isCached && calls > 0 && { conversation }),
    inputTokens: Math.round(system + prompt + Math.max(0, earlier) * (prompt + reply)),
    outputTokens: Math.round(reply),
  };
}

/** Without a seed it holds for every seed, or throws Unforeseeable. */
export function estimateFor(
  params: Params,
  item: DataRow | null,
  seed: number | undefined,
): Estimate {
  const program = programOf(params);
  const sight = foresee(
    program,
    item,
    seed === undefined ? undefined : episodeOf({ id: '', params }, item, seed),
  );
  const warnings: Problem[] = [];
  const asked = askedIn(program, sight, warnings);
  // The count of calls alone decides whether each item needs an estimate of its own.
  const effort = { steps: sight.steps(), itemReaders: [...sight.itemReaders] };

  const nameOf = ({ role, model }: Player): string => model?.name ?? `${BASELINE}/${role.name}`;
  const uses = rollups(sight.players, ([first]) => first?.role, nameOf).map(
    ([model, role]): ModelUse => {
      const own = asked.filter(({ players: [first] }) => first && nameOf(first) === model);
      const source = role?.model?.source ?? '';
      return {
        param: program.params.has(source) ? source : `protocol.roles.${role?.name}.model`,
        model,
        kind: 'chat',
        calls: sum(own, ({ calls, restates }) => (restates ? 2 * calls : calls)),
        atOnce: max(own, ({ atOnce }) => atOnce) ?? 0,
        ...tokensOf(own, sight),
      };
    },
  );
  return { uses, warnings, ...effort };
}
