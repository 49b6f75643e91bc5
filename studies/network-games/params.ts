import { z } from 'zod';
import { isBaseline, modelParam } from '../../core/calls/model.js';
import { suggest, type Problem } from '../../core/input/errors.js';
import { EDGE_LIST_CURE } from '../../core/networks/edge-list.js';
import { mostLinks } from '../../core/networks/link.js';
import { networkProblems } from '../../core/networks/network-problems.js';
import { SCHEDULES } from '../../core/networks/schedule.js';
import { TOPOLOGY_NAMES } from '../../core/networks/topologies.js';
import type { Game } from './game.js';
import { promptsSchema } from './prompts.js';

export const BASELINE_NAMES = ['baseline/imitator', 'baseline/lowest', 'baseline/random'] as const;

const MOST_AGENTS = 200;
const MOST_ROUNDS = 1000;
/** A worker holds an episode's actions and sightings in memory, and the prompts repeat them. */
const MOST_ACTIONS = 20_000;
const MOST_SIGHTINGS = 1_000_000;

const model = modelParam({ temperature: 0.7, max_tokens: 256 });
const MANAGERS = ['none', 'best', 'worst', 'after_fall'] as const;
const share = z.number().min(0).max(1);
const agent = z.int().min(0);
const agentCell = z.union([agent, z.string().trim().regex(/^\d+$/).transform(Number)]);

const link = z.union([
  z.tuple([agent, agent]),
  z
    .object({ observer: agentCell, observed: agentCell })
    .transform(({ observer, observed }): [number, number] => [observer, observed]),
]);

function fieldsFor(games: Game[]) {
  return z.strictObject({
    game: z.enum(games.map(({ name }) => name)).default('pgg'),
    settings: z
      .record(z.string(), z.number().min(-1e6).max(1e6))
      .default({})
      .describe(
        "Changes to a game's payoffs, such as { multiplier: 2 }. It ignores those of other games.",
      ),
    model: z
      .union([model, z.array(model).min(1)])
      .prefault('baseline/imitator')
      .describe('A list is dealt to the agents in turn.'),
    agents: z.int().min(2).max(MOST_AGENTS, `at most ${MOST_AGENTS} agents can play`).default(10),
    rounds: z
      .int()
      .min(1)
      .max(MOST_ROUNDS, `a game has at most ${MOST_ROUNDS} rounds`)
      .default(20)
      .describe(
        `Agents × rounds is at most ${MOST_ACTIONS}, and links × rounds at most ${MOST_SIGHTINGS}.`,
      ),
    discount: share.default(0.95).describe('For welfare. Agents are not told it.'),
    links: z
      .int()
      .min(0)
      .optional()
      .describe('The budget K of directed links, up to N(N − 1). Default: 0.'),
    topology: z
      .union([z.enum(TOPOLOGY_NAMES), z.array(link)], {
        error: `choose from ${TOPOLOGY_NAMES.join(', ')}, or list [observer, observed] pairs; ${EDGE_LIST_CURE}`,
      })
      .default('random'),
    schedule: z.enum(SCHEDULES).default('constant'),
    manager: z
      .union([z.enum(MANAGERS), model], {
        error: `choose from ${MANAGERS.join(', ')}, or write a model as endpoint/name`,
      })
      .nullish()
      .describe("Chooses each round's links from what has happened, within the same budget."),
    summary: z
      .enum(['all', 'last', 'none'])
      .default('all')
      .describe("Which rounds' summaries an agent is shown."),
    shuffle_seats: z
      .boolean()
      .optional()
      .describe(
        'Deal a list of models to the seats by seed. Those listed first get any seats left over. Default: true.',
      ),
    rotate_options: z
      .boolean()
      .optional()
      .describe(
        'Let the actions that are words take turns, by seed, at being named first. Default: true.',
      ),
    conversation: z
      .boolean()
      .optional()
      .describe(
        'Send each round as messages of its own, which a prompt cache can serve. Default: true.',
      ),
    placebo: z
      .union([z.boolean(), z.string().trim().min(1).max(100)])
      .optional()
      .describe('Mention unobserved peers too, with "privately" or this text as their action.'),
    kappa: share.default(0.3).describe('How far baseline/imitator moves toward those it observes.'),
    eta: share
      .default(0.2)
      .describe('How far baseline/imitator moves toward its best reply. kappa + eta is at most 1.'),
    noise: share.default(0.05).describe("baseline/imitator's noise, as a share of the range."),
    prompts: promptsSchema,
  });
}

type Fields = z.output<ReturnType<typeof fieldsFor>>;
type Manager = Exclude<Fields['manager'], 'none' | null>;
export type Params = Omit<Fields, 'manager'> & { links: number; manager?: Manager };

function settingProblems({ game, settings }: Params, games: Game[]): Problem[] {
  // A grid may cross a setting with games that lack it, so only one that no game has is a slip.
  const known = [...new Set(games.flatMap((each) => Object.keys(each.settings?.shape ?? {})))];
  const unknown = Object.keys(settings)
    .filter((name) => !known.includes(name))
    .map((name) => ({
      path: [name],
      message: `no game has this setting; ${suggest(name, known)}`,
    }));

  const parsed = games.find(({ name }) => name === game)?.settings?.safeParse(settings);
  return [...unknown, ...(parsed?.error?.issues ?? [])].map(({ path, message }) => ({
    path: ['settings', ...path.map(String)],
    message,
  }));
}

function playerProblems({ model, agents, kappa, eta }: Params): Problem[] {
  const names = [model].flat().map(({ name }) => name);
  const problems = names
    .filter((name) => isBaseline(name) && !BASELINE_NAMES.some((known) => known === name))
    .map((name) => ({ path: ['model'], message: `no ${name}; ${suggest(name, BASELINE_NAMES)}` }));

  if (names.length > agents) {
    const message = `lists ${names.length} models for ${agents} agents; shorten it or add agents`;
    problems.push({ path: ['model'], message });
  }
  if (kappa + eta > 1 + 1e-9) {
    const message = `kappa (${kappa}) and eta (${eta}) add up to more than 1; lower one of them`;
    problems.push({ path: ['kappa'], message });
  }
  return problems;
}

function managerProblems({ manager, topology, schedule, links }: Fields): Problem[] {
  if (!manager || manager === 'none') return [];

  const messages = [
    links === undefined && 'needs a budget; set links',
    topology !== 'random' && 'places the links itself; leave topology out',
    schedule !== 'constant' && 'times the links itself; leave schedule out',
    typeof manager === 'object' &&
      isBaseline(manager.name) &&
      `${manager.name} is a player; choose from ${MANAGERS.join(', ')}, or name a model`,
  ];
  return messages.flatMap((message) => (message ? { path: ['manager'], message } : []));
}

function sizeProblems({ agents, rounds, links, placebo }: Params): Problem[] {
  const sightings = placebo ? mostLinks(agents) : links;
  const most = Math.floor(Math.min(MOST_ACTIONS / agents, MOST_SIGHTINGS / sightings));
  const message = `${agents} agents with ${placebo ? 'a placebo' : `${links} links`} can play at most ${most} rounds`;
  return rounds > most ? [{ path: ['rounds'], message }] : [];
}

export function paramsFor(games: Game[]): z.ZodType<Params> {
  return fieldsFor(games).transform((fields, context) => {
    const { manager, ...unmanaged } = fields;
    const { topology } = fields;
    const params: Params = {
      ...unmanaged,
      // A cell with no manager has the id that it would have without the parameter.
      ...(manager && manager !== 'none' && { manager }),
      links: fields.links ?? (Array.isArray(topology) ? topology.length : 0),
    };

    const wiring = networkProblems(params);
    if (fields.links === undefined && typeof topology === 'string' && topology !== 'random') {
      wiring.push({ path: ['topology'], message: `${topology} needs a budget; set links` });
    }

    const problems = [
      ...settingProblems(params, games),
      ...playerProblems(params),
      ...managerProblems(fields),
      ...(wiring.length > 0 ? wiring : sizeProblems(params)),
    ];
    for (const problem of problems) context.addIssue({ code: 'custom', ...problem });
    return params;
  });
}
