// A server may take a setting and ignore it, so that an axis compares a condition with itself. Its replies
// show that, but no one reply does, since a model may slip.
import { LRUCache } from 'lru-cache';
import type { Call, ChatRequest, Reply } from '../../core/calls/call.js';
import type { Think } from '../../core/calls/model.js';
import { changesIn } from '../../core/calls/served.js';
import type { Cause } from '../../core/events/cause.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import type { Fact } from '../../core/events/fact.js';
import { ABANDONED } from '../../core/replies/ending.js';
import { jsonParts } from '../../core/replies/json-object-in.js';
import { partThinking, withoutThinking } from '../../core/replies/thinking.js';
import { digest } from '../../core/values/hash.js';
import { excerpt } from '../../core/values/text.js';

/** Fewer replies than this may be a model's slips, or easy questions that it did not think about. */
const FEWEST = 10;
/** A server that lets a smaller share of replies leave their schema is taken to hold them to it. */
const SLIPS = 1 / 3;
/** Characters. A longer trace does not come twice by chance. */
const TELLING_TRACE = 200;

/** A reply that ends so may have lost its trace. */
const UNFINISHED = ['length', ABANDONED];

const INSIST = 'To go on regardless, resume with --limit unusable=1.';

export const traceOf = ({ thinking, text }: Reply): string =>
  thinking || partThinking(text).thinking;

function isHeldToSchema({ schema, omit = [], extra }: ChatRequest, { served }: Reply): boolean {
  const unsent = [...omit, ...changesIn(served).unsent];
  return schema !== null && !unsent.includes('response_format') && !extra?.response_format;
}

function isBareJson(reply: Reply): boolean {
  const text = withoutThinking(reply.text);
  return text.startsWith('{') && jsonParts(text)[0]?.end === text.length;
}

export interface FreeModel {
  model: string;
  cause: Cause;
}

/** One worker's evidence on one sweep. After it has given a cause, the count for that begins anew. */
export interface Obedience {
  heard(call: Call, reply: Reply): void;
  thinkIgnored(): Cause | undefined;
  /** Takes in a committed round, and gives the models that their servers do not hold to a schema. */
  freeIn(facts: Fact[]): FreeModel[];
}

export function watchObedience(): Obedience {
  /** By model and `think`, the replies without a trace. Null once one had a trace. */
  const untraced = new Map<string, number | null>();
  const thinkOfTrace = new LRUCache<string, Think>({ max: 10_000 });
  const underSchema = new Map<string, { all: number; free: number }>();
  /** The calls whose replies left their schema, until their rounds say whether they were read. */
  const free = new LRUCache<string, true>({ max: 10_000 });
  let found: Cause | undefined;

  function hearThinking(model: string, think: Think, reply: Reply): void {
    const [key, trace] = [`${model} ${think}`, traceOf(reply)];
    const count = untraced.get(key);

    if (trace) untraced.set(key, null);
    else if (count !== null && !UNFINISHED.includes(reply.finish))
      untraced.set(key, (count ?? 0) + 1);

    if (untraced.get(key) === FEWEST) {
      untraced.delete(key);
      found = {
        code: 'think_ignored',
        cause: `${model} has think: ${think}, and none of ${FEWEST} replies shows any thinking`,
        cure: `Use a model that thinks, on a server that lets it (vLLM: --reasoning-parser), under a new name. ${INSIST}`,
      };
    }
    if (think === true || trace.length < TELLING_TRACE) return;

    // Paired episodes have the same seeds, so levels that are ignored give the same traces.
    const id = digest([model, trace]);
    const other = thinkOfTrace.get(id) ?? think;
    thinkOfTrace.set(id, think);
    if (other === think) return;

    found = {
      code: 'think_ignored',
      cause: `${model} thinks the very same under think: ${other} and think: ${think}`,
      cure: `It has no levels on this server, so compare think: false with true, under a new name. ${INSIST}`,
    };
  }

  return {
    heard({ request, hash }, reply) {
      if (request.kind !== 'chat') return;
      if (request.think) hearThinking(request.model, request.think, reply);
      if (reply.finish !== 'stop' || !isHeldToSchema(request, reply)) return;

      const counts = underSchema.get(request.model) ?? { all: 0, free: 0 };
      underSchema.set(request.model, { ...counts, all: counts.all + 1 });
      if (!isBareJson(reply)) free.set(hash, true);
    },

    thinkIgnored() {
      const cause = found;
      found = undefined;
      return cause;
    },

    freeIn(facts) {
      const models: FreeModel[] = [];

      // An unreadable reply already counts as a fault. It is the readable ones that nothing else shows.
      for (const { call, model, valid, reply } of facts.filter(isModelReplied)) {
        const counts = free.delete(call) && valid && underSchema.get(model);
        if (!counts || ++counts.free < Math.max(FEWEST, SLIPS * counts.all)) continue;

        underSchema.delete(model);
        const cause = {
          code: 'schema_ignored',
          cause: `the server does not hold ${model} to the schema: ${counts.free} of ${counts.all} replies are more than its JSON, such as ${excerpt(JSON.stringify(withoutThinking(reply)), 100)}`,
          cure: `Use an API that enforces it, or give all the models that are compared omit: [response_format], under a new name. ${INSIST}`,
        };
        models.push({ model, cause });
      }
      return models;
    },
  };
}
