import type { Part } from '../../../analysis/combine.js';
import { listed, present } from '../../../analysis/wording.js';
import { canonical } from '../../../core/values/hash.js';
import { hasLlmPlayer, isMixed } from '../defaults.js';
import type { Params } from '../params.js';
import type { Sample, Samples } from './samples.js';

/** Seats differ only where the links are not drawn at random. */
function hasSeatedMix({ params }: Sample): boolean {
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

/** As `promptsGrew`, of some samples. */
export function confoundIn(samples: Sample[]): string | undefined {
  return promptsGrew(samples.map(({ params }) => params));
}

/** A warning for each switch that is off in every cell, and whose confound this design has. */
export function confounds({ samples }: Samples): Part {
  const isOff = (name: 'shuffle_seats' | 'rotate_options'): boolean =>
    samples.every(({ params }) => !params[name]);

  const worded = samples.filter(({ params, rulebook }) => hasLlmPlayer(params) && !rulebook.range);
  const games = listed([...new Set(worded.map(({ params }) => params.game))]);

  const warnings = present(
    isOff('shuffle_seats') &&
      samples.some(hasSeatedMix) &&
      'Each model always had the same seats, and the hub is always agent 0, so an effect of the topology may be one of who sat where. A new sweep with shuffle_seats: true deals the seats by seed.',
    isOff('rotate_options') &&
      worded.length > 0 &&
      `In ${games}, the same option was always named first, and a model may favour it for that. In a new sweep with rotate_options: true they take turns by seed.`,
  );
  return { warnings };
}
