// A round of a Python episode, as steps. In each, a host runs the code until all its tasks wait. What
// they wait for is then asked together, and handed back with the next step.
import { z } from 'zod';
import {
  failedSchema,
  troubleSchema,
  type HostMessage,
  type Hosts,
} from '../../core/python/hosts.js';
import { StudyFault } from '../../core/study/fault.js';
import { drain } from '../../core/values/drain.js';
import { digest } from '../../core/values/hash.js';
import { storable } from '../../core/values/text.js';
import { answerTo, waitSchema, type Answered, type Answering } from './answer.js';
import { completed, type PythonFact } from './facts.js';
import { ownParams, type PythonRound } from './params.js';
import { TAKEN_NAMES } from './tables.js';

/** Of one episode's asks. An open call holds several copies of its prompt while it waits for a slot. */
const MOST_OPEN = 2000;

const given = { facts: z.array(z.record(z.string(), z.unknown())), rejected: z.array(z.int()) };
const steppedSchema = z.union([
  z.object({ state: z.literal('asking'), ...given, requests: z.array(z.unknown()) }),
  z.object({ state: z.enum(['between', 'ended']), ...given, read: z.array(z.string()) }),
]);
const performedSchema = z.object({
  state: z.literal('performed'),
  result: z.string().optional(),
  refusal: z.string().optional(),
});

export const MEND_THE_CODE =
  'Mend the code, and run it under a new name with "reuse" of this sweep, which pays for no reply twice. If the cause lay outside the code, resume.';

/** The host does not have the episode where the engine left it. */
export class Missing extends StudyFault {
  constructor() {
    super('passing', {
      code: 'host_lost',
      cause: 'a Python host lost an episode, which is played again',
      cure: '',
    });
  }
}

export class CodeFault extends StudyFault {
  readonly isCertain: boolean;

  constructor({ message, traceback, is_certain }: Omit<z.infer<typeof failedSchema>, 'state'>) {
    super('episode', {
      code: 'python_error',
      cause: storable(message),
      cure: MEND_THE_CODE,
      ...(traceback && { traceback: storable(traceback) }),
    });
    this.isCertain = is_certain;
  }
}

/** Throws a StudyFault for a host's trouble. */
export async function tell<T>(
  hosts: Hosts,
  message: HostMessage,
  schema: z.ZodType<T>,
): Promise<T> {
  const outcome = await hosts.send(message);
  const answered = schema.safeParse(outcome);
  if (answered.success) return answered.data;

  const trouble = troubleSchema.safeParse(outcome).data;
  if (!trouble)
    throw new Error(`a Python host's answer cannot be read: ${z.prettifyError(answered.error)}`);
  if (trouble.state === 'missing') throw new Missing();
  if (trouble.state === 'failed') throw new CodeFault(trouble);
  throw new StudyFault(trouble.isLasting ? 'lasting' : 'passing', trouble.reason);
}

/** What a host is told as a round begins. */
export function openingOf({ round, episode, branch, changes: { forget } }: PythonRound): object {
  const { seed, item, params } = episode;
  const setting = { seed, item: item && { ...item.columns, id: item.id }, taken: TAKEN_NAMES };
  const opening = {
    round,
    params: ownParams(params),
    branch,
    ...(forget.length > 0 && { forget }),
  };
  return { opening, ...(round === 1 && { setting }) };
}

export interface Playing {
  context: PythonRound;
  /** Where the last round left off. */
  trail: string | undefined;
  readAs?: Answering['readAs'];
  /** Gains what the code does, for a caller that needs it even if the round throws. */
  facts?: PythonFact[];
}

export async function playSteps(
  hosts: Hosts,
  { context, trail = '', readAs, facts = [] }: Playing,
): Promise<{ facts: PythonFact[]; trail: string }> {
  const { round, episode, isLive } = context;
  const about = { code: episode.params.python.code, episode: episode.id };
  let [handed, answered]: [object, Answered[]] = [openingOf(context), []];

  async function perform(at: number): Promise<string> {
    const { result, refusal } = await tell(
      hosts,
      { op: 'perform', ...about, from: trail, at },
      performedSchema,
    );
    return JSON.stringify({ result, refusal }, (_, part: unknown) =>
      typeof part === 'string' ? storable(part) : part,
    );
  }

  try {
    for (;;) {
      const [from, to] = [trail, digest([trail, handed], 24)];
      const step = { op: 'step' as const, ...about, from, to, quiet: !isLive, ...handed };
      const stepped = await tell(hosts, step, steppedSchema);
      trail = to;

      for (const at of stepped.rejected) answered[at]?.reject?.();
      for (const fact of stepped.facts.splice(0))
        facts.push(completed(fact, round, facts.length + 1));
      if (stepped.state !== 'asking') {
        facts.push({ type: 'round.ended', round, read: stepped.read, trail });
        return { facts, trail };
      }

      answered = await drain(stepped.requests, MOST_OPEN, (wait, at) =>
        answerTo(waitSchema.parse(wait), { context, readAs, perform: () => perform(at) }),
      );
      handed = { answers: answered.map(({ answer }) => answer) };
    }
  } catch (error) {
    if (!(error instanceof Missing)) void hosts.send({ op: 'drop', ...about, from: trail });
    throw error;
  }
}
