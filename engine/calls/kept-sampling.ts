// The first two releases let an endpoint set `think` and `omit` for all its models, outside the hash.
// A sweep that ran so must not change its sampling halfway, and its replies tell what that was.
import { sort } from 'd3-array';
import { allReplies, usageOf } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Reply, Request } from '../../core/calls/call.js';
import { modelsIn, OMISSIBLE, splitModelName } from '../../core/calls/model.js';
import { changesIn, servedAs, UNNAMED, type Changes } from '../../core/calls/served.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { FIRST_EDITION } from '../../core/sweep/defaults.js';
import type { Definition } from '../../core/sweep/definition.js';
import type { Context } from '../context.js';

const KEPT = new Set<string>([...OMISSIBLE, 'temperature', 'think']);

/** Ollama cannot keep it from thinking, so its trace tells nothing. */
const ALWAYS_THINKS = /gpt-oss/;

const endpointOf = (model: string): string => splitModelName(model).endpoint;

/** The first release noted no `think`, but an Ollama model has a trace only where it was told to think. */
async function unnotedThinkers(
  { db, endpoints }: Context,
  sweep: SweepRow,
  { cells }: Definition,
): Promise<Set<string>> {
  const models = withLaterParams([...cells.values()]).flatMap(({ params }) => modelsIn(params));
  const hasOwnThink = (name: string): boolean =>
    models.some(({ model }) => model.name === name && (model.think ?? model.extra?.think));
  const candidates = new Set(
    [...new Set(models.map(({ model }) => model.name))].filter(
      (name) =>
        endpoints.get(endpointOf(name))?.api === 'ollama' &&
        !ALWAYS_THINKS.test(name) &&
        !hasOwnThink(name),
    ),
  );
  if (candidates.size === 0) return candidates;

  // Replies come in the order of their hashes, so the first page is a sample.
  const first = await allReplies(db, sweep.id).next();
  const traced = first.done ? [] : first.value.filter(({ reply }) => reply.thinking);
  return new Set(traced.map(({ model }) => model).filter((model) => candidates.has(model)));
}

/** For each request of a sweep, the changes under which its stored replies were asked for. */
export async function keptSampling(
  context: Context,
  sweep: SweepRow,
): Promise<(request: Request) => Changes> {
  const definition = await context.definitionOf(sweep);
  if (definition.edition > FIRST_EDITION) return () => ({ unsent: [] });

  const thinkers = await unnotedThinkers(context, sweep, definition);
  const usage = await usageOf(context.db, sweep.id);
  const noted = sort(usage, ({ calls, reused }) => -(calls + reused))
    .filter(({ served }) => served !== UNNAMED)
    .map(({ model, served }) => ({ model, ...changesIn(served) }));

  return (request) => {
    if (request.kind !== 'chat') return { unsent: [] };

    const { model } = request;
    const ofEndpoint = noted.filter((row) => endpointOf(row.model) === endpointOf(model));
    const own = ofEndpoint.filter((row) => row.model === model);
    const unsent = (own.length > 0 ? own : ofEndpoint)
      .flatMap((row) => row.unsent)
      .filter((field) => KEPT.has(field));
    if (request.think !== undefined || unsent.includes('think')) return { unsent };

    const { think } = ofEndpoint.find((row) => row.think !== undefined) ?? {};
    return { think: think ?? (thinkers.has(model) || undefined), unsent };
  };
}

/** The request that goes out under these changes. */
export function sentWith(request: Request, { think, unsent }: Changes): Request {
  if (request.kind !== 'chat' || (think === undefined && unsent.length === 0)) return request;

  return {
    ...request,
    think: request.think ?? think,
    temperature: unsent.includes('temperature') ? null : request.temperature,
    omit: OMISSIBLE.filter((field) => unsent.includes(field) || request.omit?.includes(field)),
  };
}

/** A reply that says under which changes it was asked for. */
export function noting(reply: Reply, { think, unsent }: Changes): Reply {
  if (reply.served === UNNAMED || (think === undefined && unsent.length === 0)) return reply;

  const refused = changesIn(reply.served).unsent;
  return { ...reply, served: servedAs(reply.served, { think, unsent: [...unsent, ...refused] }) };
}
