import { listed } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import { canonical } from '../../../core/values/hash.js';
import { hasLlmPlayer, isMixed } from '../defaults.js';
import type { Params } from '../params.js';
import type { GameCell, Results } from './results.js';

const readsPrompts = ({ params }: GameCell): boolean => hasLlmPlayer(params);

/** Seats differ only where the links are not drawn at random. */
function hasSeatedMix({ params }: GameCell): boolean {
  return isMixed(params) && params.topology !== 'random' && params.links > 0;
}

/** Without a placebo, each peer that an LLM observes adds a sentence to its prompt. */
export function promptsGrew(cells: Params[]): string | undefined {
  const wirings = cells.map(({ links, topology, schedule, manager }) =>
    canonical(links > 0 && [links, topology, schedule, manager ?? null]),
  );
  const grew =
    new Set(wirings).size > 1 &&
    cells.some((it) => it.links > 0 && !it.placebo && hasLlmPlayer(it));
  return grew ? 'prompts also grew with each link, as there was no placebo' : undefined;
}

/** As `promptsGrew`, of the cells of some samples. */
export function confoundIn(samples: { cell: GameCell }[]): string | undefined {
  return promptsGrew(samples.map(({ cell }) => cell.params));
}

/** A warning for each switch that is off in every cell, and whose confound this design has. */
export function confounds(results: Results): Section {
  const { cells, rulebookOf } = results;
  const isOff = (name: 'shuffle_seats' | 'rotate_options'): boolean =>
    cells.every(({ params }) => !params[name]);

  const worded = cells.filter((cell) => readsPrompts(cell) && !rulebookOf(cell.params).range);
  const games = listed([...new Set(worded.map(({ params }) => params.game))]);

  const warnings = [
    isOff('shuffle_seats') &&
      cells.some(hasSeatedMix) &&
      'Each model always had the same seats, and the hub is always agent 0, so an effect of the topology may be one of who sat where. A new sweep with shuffle_seats: true deals the seats by seed.',
    isOff('rotate_options') &&
      worded.length > 0 &&
      `In ${games}, the same option was always named first, and a model may favour it for that. In a new sweep with rotate_options: true they take turns by seed.`,
  ];
  return { warnings: warnings.filter((warning) => warning !== false) };
}
