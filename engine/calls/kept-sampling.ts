// The first two releases let an endpoint set `think` and `omit` for all its models, outside the hash.
// A sweep that ran so must not change its sampling halfway, and its replies tell what that was.
import { groups, sort } from 'd3-array';
import { allReplies, readCalls, usageOf } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import {
  chatRequest,
  requestIn,
  type ChatRequest,
  type Reply,
  type Request,
} from '../../core/calls/call.js';
import {
  modelsIn,
  OMISSIBLE,
  splitModelName,
  type OptionalSettings,
} from '../../core/calls/model.js';
import {
  changesIn,
  isVersion,
  servedAs,
  UNNAMED,
  type Changes,
  type Kept,
} from '../../core/calls/served.js';
import type { Cell } from '../../core/cells/cell.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { modelsOfCell } from '../../core/fork/seats.js';
import { InputError } from '../../core/input/errors.js';
import { FIRST_EDITION } from '../../core/sweep/defaults.js';
import { canonical } from '../../core/values/hash.js';
import type { Context } from '../context.js';

const KEPT = new Set<string>([...OMISSIBLE, 'temperature', 'think']);

/** Ollama cannot keep it from thinking, so its trace tells nothing. */
const ALWAYS_THINKS = /gpt-oss/;

const endpointOf = (model: string): string => splitModelName(model).endpoint;

const modelsOf = (cells: Iterable<Cell>): ReturnType<typeof modelsIn> =>
  withLaterParams([...cells]).flatMap(modelsOfCell);

const hasOwnThink = ({ think, extra }: OptionalSettings): boolean =>
  (think ?? extra?.think) !== undefined;

/** The first release noted no `think`, but an Ollama model has a trace only where it was told to think. */
async function unnotedThinkers(
  { db, endpoints }: Context,
  sweep: SweepRow,
  models: string[],
): Promise<string[]> {
  const candidates = models.filter(
    (name) => endpoints.get(endpointOf(name))?.api === 'ollama' && !ALWAYS_THINKS.test(name),
  );
  if (candidates.length === 0) return [];

  // Replies come in the order of their hashes, so the first page is a sample.
  const first = await allReplies(db, sweep.id).next();
  const traced = (first.done ? [] : first.value)
    .filter(({ model, reply }) => candidates.includes(model) && reply.thinking)
    .map(({ hash }) => hash);

  return [...(await readCalls(db, sweep.id, traced)).values()]
    .map(({ body }) => requestIn(body))
    .filter((request) => request.kind === 'chat' && !hasOwnThink(request))
    .map(({ model }) => model);
}

/** The changes that a sweep goes on under. Undefined for one that no endpoint can have changed. */
export async function keptSampling(context: Context, sweep: SweepRow): Promise<Kept | undefined> {
  const { edition, cells, fork } = await context.definitionOf(sweep);
  if (edition > FIRST_EDITION) return undefined;
  if (fork?.kept) return fork.kept;

  const usage = await usageOf(context.db, sweep.id);
  const noted = sort(usage, ({ calls, reused }) => -(calls + reused))
    .filter(({ served }) => isVersion(served))
    .map(({ model, served }) => ({ model, ...changesIn(served) }));

  const models = noted.map(({ model }) => model);
  for (const model of await unnotedThinkers(context, sweep, models))
    noted.push({ model, think: true, unsent: [] });

  // Their own replies need not show the endpoint's.
  const withOwnThink = new Set(
    modelsOf(cells.values()).flatMap(({ model }) => (hasOwnThink(model) ? model.name : [])),
  );
  const thinkIn = (rows: Changes[]): Changes['think'] =>
    rows.find(({ think }) => think !== undefined)?.think;
  const unsentIn = (rows: Changes[]): string[] =>
    [...new Set(rows.flatMap(({ unsent }) => unsent))].filter((field) => KEPT.has(field));

  return groups(noted, ({ model }) => endpointOf(model)).flatMap(([endpoint, all]) => [
    ...groups(all, ({ model }) => model).map(([name, own]) => ({
      name,
      think: thinkIn(withOwnThink.has(name) ? all : own),
      unsent: unsentIn(own),
    })),
    // Any other field may be missing because the server refused it, which it does for one model.
    {
      name: endpoint,
      think: thinkIn(all),
      unsent: unsentIn(all).filter((field) => field === 'temperature'),
    },
  ]);
}

/** The changes to one request. Of what it sets itself, only the temperature gives way. */
export function changesTo(request: Request, kept: Kept = []): Changes {
  const named = (name: string): Changes | undefined => kept.find((it) => it.name === name);
  const found = named(request.model) ?? named(endpointOf(request.model));
  if (!found || request.kind !== 'chat') return { unsent: [] };

  const { think, top_p, extra } = request;
  const given: Record<string, unknown> = { think, top_p, ...extra };
  return {
    think: think !== undefined || found.unsent.includes('think') ? undefined : found.think,
    unsent: found.unsent.filter((field) => given[field] === undefined),
  };
}

function sentChat(request: ChatRequest, { think, unsent }: Changes): ChatRequest {
  return {
    ...request,
    think: request.think ?? think,
    temperature: unsent.includes('temperature') ? null : request.temperature,
    omit: OMISSIBLE.filter((field) => unsent.includes(field) || request.omit?.includes(field)),
  };
}

/** The request that goes out under these changes. */
export function sentWith(request: Request, changes: Changes): Request {
  const isChanged = changes.think !== undefined || changes.unsent.length > 0;
  return request.kind === 'chat' && isChanged ? sentChat(request, changes) : request;
}

/** Refuses cells that add to a sweep's own a value of a setting which would be sent like another. */
export async function refuseSentAlike(
  context: Context,
  sweep: SweepRow,
  cells: Cell[],
): Promise<void> {
  const kept = await keptSampling(context, sweep);
  if (!kept) return;

  const settingsIn = (of: Iterable<Cell>) =>
    modelsOf(of).flatMap(({ model, path }) => {
      const request = chatRequest(model, null, []);
      const sent = sentChat(request, changesTo(request, kept));
      const param = path.filter((step) => typeof step === 'string').join('.');

      return (['temperature', 'think', 'omit'] as const).map((field) => ({
        what: `${param}.${field} of ${model.name}`,
        written: canonical(field === 'omit' ? (model.omit ?? []).toSorted() : model[field]),
        sent: canonical(sent[field]),
      }));
    });
  const before = settingsIn((await context.definitionOf(sweep)).cells.values());
  const had = new Set(before.map((setting) => canonical(setting)));

  const all = [...before, ...settingsIn(cells)];
  for (const [, alike] of groups(all, ({ what, sent }) => what + sent)) {
    const added = alike.find((setting) => !had.has(canonical(setting)));
    if (!added || alike.every(({ written }) => written === added.written)) continue;

    throw new InputError(
      `${added.what} would vary in name only, since sweep "${sweep.name}" goes on under the think and omit that its endpoint had; ` +
        'leave that value out, or vary it in a sweep of a new name',
    );
  }
}

/** A reply that says under which changes it was asked for. */
export function noting(reply: Reply, { think, unsent }: Changes): Reply {
  if (reply.served === UNNAMED || (think === undefined && unsent.length === 0)) return reply;

  const refused = changesIn(reply.served).unsent;
  return { ...reply, served: servedAs(reply.served, { think, unsent: [...unsent, ...refused] }) };
}
