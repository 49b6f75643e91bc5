import { branchLabels } from '../../../core/fork/lineage.js';
import { suggest } from '../../../core/input/errors.js';
import type { Label, Random } from '../../../core/values/random.js';
import { counted } from '../../../core/values/text.js';
import { evaluate, type Scope } from '../language/evaluate.js';
import { Fault, LimitFault } from '../language/fault.js';
import { doubt, metered, spend } from '../language/meter.js';
import { render } from '../language/render.js';
import {
  asInteger,
  described,
  present,
  truthy,
  type Mapping,
  type Value,
} from '../language/value.js';
import type { Formula, Path } from '../protocol.js';
import { at } from '../refusal.js';
import type { Agent, ProtocolEpisode } from '../state.js';
import { valueOfName } from './scope.js';
import type { Stage } from './stage.js';

const STEPS_PER_FORMULA = 10;
/** Seeding a stream costs about this much. */
const STEPS_PER_STREAM = 40;

/** Makes a value what its place needs, or throws a Fault. */
export type As<T> = (value: Value) => T;

/** The draws of one execution of a place. Each function that is named in it has a stream of its own. */
export function streamsOf(
  episode: Pick<ProtocolEpisode, 'random'>,
  place: string,
  labels: Label[],
): Scope['random'] {
  const streams = new Map<string, Random>();

  return (...site) => {
    const known = streams.get(site.join());
    if (known) return known;

    spend(STEPS_PER_STREAM);
    const stream = episode.random(place, ...labels, ...site);
    streams.set(site.join(), stream);
    return stream;
  };
}

/** What a place's draws depend on beside the seed and the item. The cell is not among them. */
export function labelsOf(stage: Stage, me: Agent | undefined): Label[] {
  const { execution, group, ledger, round } = stage;
  // The set-up is execution 0, so a fork's branches keep what it drew.
  const branch = branchLabels(ledger.state.episode, execution[0] === 0 ? 0 : round);
  const moment = [...execution, ...branch];
  return me ? [...moment, 'agent', me.seat] : [...moment, 'group', ...(group?.numbers ?? [])];
}

export function randomAt(place: string, stage: Stage): Random {
  return stage.ledger.state.episode.random(place, ...labelsOf(stage, undefined));
}

export function valueOf(formula: Formula, scope: Scope): Value {
  spend(STEPS_PER_FORMULA);
  if ('constant' in formula) return formula.constant;
  return 'template' in formula
    ? render(formula.template, scope)
    : evaluate(formula.expression, scope);
}

/** Does metered work, and gives a fault in it this path and the moment of the episode. */
export function within<T>(path: Path, stage: Stage, me: Agent | undefined, work: () => T): T {
  const { round, execution } = stage;
  const moment =
    round === 0 ? 'before round 1' : `${execution[0] === 'after' ? 'after' : 'in'} round ${round}`;
  return at(
    path,
    () => metered(stage.meter, work, path),
    () => (me ? `for agent ${me.seat}, ${moment}` : moment),
  );
}

function scopeOf(formula: Formula, stage: Stage, me: Agent | undefined): Scope {
  return {
    lookUp: (name) => valueOfName(name, formula.view, stage, me),
    random: streamsOf(stage.ledger.state.episode, formula.place, labelsOf(stage, me)),
  };
}

/** A formula's value at this point of the episode. Throws a Refusal. */
export function compute<T>(formula: Formula, stage: Stage, me: Agent | undefined, as: As<T>): T {
  return within(formula.path, stage, me, () => as(valueOf(formula, scopeOf(formula, stage, me))));
}

export function holds(when: Formula | undefined, stage: Stage, me?: Agent): boolean {
  return !when || compute(when, stage, me, truthy);
}

export function asWord<Word extends string>(words: readonly Word[]): As<Word> {
  return (given) => {
    const value = present(given);
    const word = words.find((known) => known === value);
    if (word) return word;
    throw new Fault(
      `cannot be ${described(value)}; ${suggest(typeof value === 'string' ? value : '', words)}`,
    );
  };
}

/** A mapping that a parameter or an expression gives is held to the keys that the file's own would be. */
export function doubtOtherKeys(mapping: Mapping, known: string[]): void {
  const stray = [...mapping.keys()].map(String).find((key) => !known.includes(key));
  if (stray !== undefined) doubt(`its key "${stray}" would be ignored; ${suggest(stray, known)}`);
}

export function asCount(most: number, noun: string, plural?: string): As<number> {
  return (value) => {
    const count = asInteger(value);
    if (count < 0) throw new Fault(`is ${count}; it must be 0 or more`);
    if (count > most)
      throw new LimitFault(
        `is ${count}, and the limit is ${counted(most, noun, plural)}; lower it`,
      );
    return count;
  };
}
