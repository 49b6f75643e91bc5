import type { Problem } from '../../../core/input/errors.js';
import { counted } from '../../../core/values/text.js';
import { LimitFault } from '../language/fault.js';
import { LONGEST_LIST, LONGEST_TEXT, MOST_STEPS, type Meter } from '../language/meter.js';
import type { Value } from '../language/value.js';
import { LARGEST_EPISODE, LONGEST_STORED, MOST_PROMPTED } from '../limits.js';
import { programOf } from '../params.js';
import { TOO_MUCH, tooLarge } from '../playing/round.js';
import { stepsOf } from '../protocol.js';
import { Refusal } from '../refusal.js';
import type { State } from '../state.js';

/** A rehearsal after one of its rounds. */
export interface Snapshot {
  round: number;
  state: State;
  /** Of that round alone. */
  meter: Meter;
  /** What that round added to the episode's size. */
  added: number;
}

/** Less growth than this may be a window that is still filling up. */
const LEAST_GROWTH = 1000;

function lengthOf(
  { world, agents }: State,
  name: string,
  isOwn: boolean,
): { length: number; limit: number } {
  const values: (Value | undefined)[] = isOwn
    ? agents.map((agent) => agent.values.get(name))
    : [world.get(name)];
  const lengths = values.map((value) =>
    typeof value === 'string' || Array.isArray(value) ? value.length : 0,
  );
  return {
    length: Math.max(...lengths),
    limit: values.some(Array.isArray) ? LONGEST_LIST : LONGEST_TEXT,
  };
}

/** For an episode that is too long to rehearse: refuses it if, growing as it has, it would pass a limit. */
export function refuseGrowth(earlier: Snapshot, { round, state }: Snapshot): void {
  const { protocol } = programOf(state.episode.params);
  if (protocol.until) return;

  /** The round in which it would. */
  function passes(before: number, now: number, limit: number): number | undefined {
    const when = round + Math.ceil(((limit - now) * (round - earlier.round)) / (now - before));
    return now - before >= LEAST_GROWTH && when <= state.rounds ? when : undefined;
  }

  const full = passes(earlier.state.size, state.size, LARGEST_EPISODE);
  if (full) throw tooLarge(protocol, full);

  for (const { who, values } of stepsOf(protocol).filter((step) => step.kind === 'set')) {
    // A slice may be what keeps it short.
    for (const [name, { path }] of values.filter(
      ([, { source }]) => !/\[[^\]]{0,80}:/.test(source),
    )) {
      const { length, limit } = lengthOf(state, name, !!who);
      const when = passes(lengthOf(earlier.state, name, !!who).length, length, limit);
      if (!when) continue;

      const message = `keeps growing, and would pass a length of ${limit.toLocaleString('en-US')} in about round ${when}; keep only its last part, as in (${name} + more)[-20:]`;
      throw new Refusal(path, new LimitFault(message));
    }
  }
}

/** The limits that each round has anew. */
const OF_A_ROUND: {
  what: string;
  noun: string;
  limit?: number;
  of(meter: Meter): number | undefined;
}[] = [
  {
    what: 'a text would have',
    noun: 'characters',
    limit: LONGEST_TEXT,
    of: ({ peaks }) => peaks?.text,
  },
  {
    what: 'a list would have',
    noun: 'entries',
    limit: LONGEST_LIST,
    of: ({ peaks }) => peaks?.list,
  },
  {
    what: 'a variable would have',
    noun: 'characters',
    limit: LONGEST_STORED,
    of: ({ peaks }) => peaks?.stored,
  },
  {
    what: "a round's prompts would have",
    noun: 'characters',
    limit: MOST_PROMPTED,
    of: ({ prompted }) => prompted,
  },
  { what: 'a round would take', noun: 'steps', of: ({ steps }) => steps },
];

/** The first limit that later rounds would pass, if each grew as these did. They may not, so it is no refusal. */
export function foreseenLimit(earlier: Snapshot, now: Snapshot): Problem | undefined {
  const { protocol } = programOf(now.state.episode.params);
  let { size } = now.state;

  for (let round = now.round + 1; round <= now.state.rounds; round++) {
    const ahead = (round - now.round) / (now.round - earlier.round);
    const grown = (before = 0, last = 0): number => last + ahead * Math.max(0, last - before);
    const warning = (passed: string): Problem => ({
      path: protocol.rounds.path,
      message: `growing as it does, ${passed} in about round ${round}, and the episode would fail there; use fewer rounds or listeners, or keep only the last part of what grows, as in history[-20:]`,
    });

    for (const { what, noun, limit = now.meter.most ?? MOST_STEPS, of } of OF_A_ROUND) {
      if (grown(of(earlier.meter), of(now.meter)) > limit)
        return warning(`${what} more than ${counted(limit, noun, noun)}`);
    }
    size += grown(earlier.added, now.added);
    if (size > LARGEST_EPISODE) return warning(`an episode would hold ${TOO_MUCH}`);
  }
  return undefined;
}
