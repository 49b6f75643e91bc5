import { min, rollup } from 'd3-array';
import type { EpisodeRow } from '../../adapters/postgres/episodes.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { measuresOf, valueIn } from '../../analysis/measures.js';
import type { Kept } from '../../core/calls/served.js';
import type { Cell } from '../../core/cells/cell.js';
import type { Episode } from '../../core/episode/episode.js';
import type { Fact } from '../../core/events/fact.js';
import { project } from '../../core/events/projection.js';
import { upcastFacts } from '../../core/events/upcast.js';
import type { Parent } from '../../core/fork/parent.js';
import type { ForkOrder } from '../../core/fork/request.js';
import { forkedCell, NoSuchMoment, paramOf } from '../../core/fork/treat.js';
import { inheritedRounds } from '../../core/fork/treatment.js';
import { InputError } from '../../core/input/errors.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import type { CodeNote } from '../../core/sweep/code-note.js';
import { MAX_CELLS } from '../../core/sweep/file.js';
import { counted } from '../../core/values/text.js';
import { keptSampling } from '../calls/kept-sampling.js';
import { sameStudy, settingOf, type Context } from '../context.js';
import { episodeNamed, episodePages } from '../results/episodes.js';
import { fittedStudy } from '../results/fitted-study.js';
import type { ModelNeed } from '../sweeps/plan.js';
import { needsTally } from './estimate.js';
import { mixedSeats, type Seating } from './mixed-seats.js';
import { roundsOf } from './parent-log.js';
import { treating } from './treat-parent.js';

/** Without `branches`, each cell gets at least this many pairs. */
const USUAL_PAIRS = 10;
/** With `--round all` a parent gets at least this many, since a variance is taken over them. */
const USUAL_RESAMPLES = 4;
/** The rounds are copied within one request. */
const MOST = { episodes: 100_000, rounds: 1_000_000 };

export interface ResolvedFork {
  study: Study;
  /** The parent's, so that a treatment changes nothing but what it names. */
  edition: number;
  /** The parent's too. The replies that a fork inherits may be too few to tell it. */
  kept: Kept | undefined;
  notes: CodeNote[];
  parents: { parent: Parent; head: EpisodeRow }[];
  cells: Cell[];
  items: Item[];
  branches: number;
  episodes: number;
  needs: ModelNeed[];
  warnings: string[];
}

async function headsOf(context: Context, sweep: SweepRow, names: string[]): Promise<EpisodeRow[]> {
  const heads: EpisodeRow[] = [];

  for (const name of names) {
    const head = await episodeNamed(context, sweep, name);
    if (head.status !== 'completed')
      throw new InputError(`episode ${name} is ${head.status}; only a finished one can be forked`);
    heads.push(head);
  }
  if (names.length === 0) {
    for await (const page of episodePages(context, sweep, { only: 'started', limit: 2000 }))
      heads.push(...page.filter(({ status }) => status === 'completed'));
  }

  if (heads.length === 0)
    throw new InputError(`sweep "${sweep.name}" has no finished episode to fork yet`);
  return heads.sort((a, b) => a.id - b.id);
}

function outcomeOf(study: Study, episode: Episode, rounds: Fact[][]): number | null {
  const [headline] = measuresOf(study, episode.params);
  if (!headline) return null;

  const { rows } = project(study, episode, upcastFacts(study, rounds.flat()));
  return valueIn(headline, (table) => [...(rows.get(table)?.values() ?? [])]);
}

function refuseLarge(size: typeof MOST, branches: number, cells: number): void {
  const limits = [
    { noun: 'episodes', count: branches * size.episodes, most: MOST.episodes },
    { noun: 'inherited rounds', count: branches * size.rounds, most: MOST.rounds },
    { noun: 'cells', count: cells, most: MAX_CELLS },
  ];
  const over = limits.find(({ count, most }) => count > most);
  if (!over) return;

  throw new InputError(
    `a fork may have ${over.most.toLocaleString('en-US')} ${over.noun}, and this has more; name fewer episodes, or lower --branches`,
  );
}

/** Works a fork out from its parents' logs. It contacts no model, and throws an InputError. */
export async function resolveFork(
  context: Context,
  sweep: SweepRow,
  order: ForkOrder,
): Promise<ResolvedFork> {
  sameStudy(context, sweep);
  const study = await fittedStudy(context, sweep);
  const { edition, notes, cells: known } = await context.definitionOf(sweep);
  const treat = treating(
    context,
    study,
    { name: sweep.name, edition, cells: [...known.values()] },
    order,
  );
  const parents: ResolvedFork['parents'] = [];
  const [cells, items] = [new Map<string, Cell>(), new Map<string, Item>()];
  const warnings = new Set<string>();
  const seatings: Seating[] = [];
  const tally = needsTally(study);
  const size = { episodes: 0, rounds: 0 };
  const setsParams = study.code && (order.agent ?? order.agent_name) === undefined;
  const unread = new Set(setsParams ? Object.keys(order.set ?? {}).map(paramOf) : []);

  async function add(head: EpisodeRow): Promise<void> {
    const setting = await settingOf(context, sweep, head);
    const { cell, episode } = setting;
    const { item, seed, fork } = episode;
    const rounds = await roundsOf(context, head);
    const purposes = fork?.treatments.map(({ reply }) => reply?.purpose ?? null) ?? [];

    const parent: Parent = {
      episode: head.episode,
      cell: cell.id,
      item: head.item,
      seed,
      rounds: rounds.length,
      branches: fork?.branches ?? [],
      outcome: outcomeOf(study, episode, rounds),
      ...(fork?.preceding && { preceding: [...fork.preceding, null] }),
      ...(study.code && purposes.some(Boolean) && { purposes }),
    };
    const {
      treatments,
      preceding,
      purpose,
      warnings: own = [],
    } = await treat({ parent, head, setting, rounds });
    if (preceding)
      parent.preceding = [...(fork?.preceding ?? parent.branches.map(() => null)), preceding];
    if (study.code && purpose) parent.purposes = [...purposes, purpose];
    for (const warning of own) warnings.add(warning);
    seatings.push({ cell: cell.id, agents: study.agentsIn?.(rounds.flat()) ?? [] });

    const later = rounds.slice(Number(order.round) - 1).flat();
    for (const name of study.code?.paramsRead(later) ?? []) unread.delete(name);

    for (const treatment of treatments) {
      const forked = forkedCell(cell, treatment);
      cells.set(forked.id, forked);
      tally.add(forked, treatment, { episode, rounds, preceding });
      size.episodes++;
      size.rounds += inheritedRounds(treatment);
    }
    if (item) items.set(item.id, item);
    parents.push({ parent, head });
    refuseLarge(size, order.branches ?? 1, cells.size);
  }

  const skipped: string[] = [];
  for (const head of await headsOf(context, sweep, order.episodes)) {
    await add(head).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;

      const message = `episode ${head.episode}: ${error.message}`;
      if (error instanceof NoSuchMoment && order.episodes.length === 0) skipped.push(message);
      else throw new InputError(message);
    });
  }
  if (parents.length === 0) throw new InputError(skipped[0] ?? '');
  for (const name of unread) {
    throw new InputError(
      `--set: the code never reads "${name}" from round ${order.round} on, so nothing would change; read it from ep.params within the rounds`,
    );
  }

  const perCell = rollup(
    parents,
    ({ length }) => length,
    ({ parent }) => parent.cell,
  );
  const usual = Math.ceil(USUAL_PAIRS / (min(perCell.values()) ?? 1));
  const branches = order.branches ?? Math.max(usual, order.round === 'all' ? USUAL_RESAMPLES : 1);
  refuseLarge(size, branches, cells.size);

  const leftOut = `${counted(skipped.length, 'finished episode is', 'finished episodes are')} not forked, such as ${skipped[0]}.`;
  return {
    study,
    edition,
    notes,
    kept: await keptSampling(context, sweep),
    parents,
    cells: [...cells.values()],
    items: [...items.values()],
    branches,
    episodes: branches * size.episodes,
    needs: tally.total(branches),
    warnings: [
      ...(skipped.length > 0 ? [leftOut] : []),
      ...mixedSeats(order, seatings),
      ...warnings,
    ],
  };
}
