import { ascending } from 'd3-array';
import type { Model } from '../../core/calls/model.js';
import { wordingLabel } from '../../core/cells/value-labels.js';
import { canonical, digest } from '../../core/values/hash.js';

/** The `agent` of the judge's rows, as in the table `calls`. */
export const JUDGE = -1;

const SETTINGS = [
  'temperature',
  'max_tokens',
  'system',
  'top_p',
  'top_k',
  'stop',
  'think',
  'server_defaults',
  'omit',
  'extra',
] as const;

export interface Seat {
  /** The place in `models`, from 0. */
  agent: number;
  model: Model;
  /** Stands in for the seat in seeds, so that a model answers alike in every pairing. */
  identity: string;
  /** The model as reports name it. Two seats share a label only if all their settings are equal. */
  label: string;
  /** Whom it reads: the other seats' labels, or `self`. */
  peer: string;
  /** `label` and `peer` in the metric tables, where a system prompt is a hash. */
  stored: { model: string; peer: string };
}

export function seatsOf({ models, exchange }: { models: Model[]; exchange: string }): Seat[] {
  const entries = models.map((model, agent) => ({ agent, model, settings: canonical(model) }));

  const named = entries.map((entry) => {
    const { agent, model } = entry;
    // Namesakes are counted in the order of their settings, which swapping seats cannot change.
    const namesakes = entries
      .filter((other) => other.model.name === model.name)
      .sort((a, b) => ascending(a.settings, b.settings));
    const identity = `${model.name} ${namesakes.indexOf(entry) + 1}`;

    const systems = namesakes.flatMap((other) => other.model.system ?? []);
    const label = labelOf(model, namesakes, (system) => `"${wordingLabel(system, systems)}"`);
    const hashed = labelOf(model, namesakes, (system) => `#${digest(system, 6)}`);
    return { agent, model, identity, label, hashed };
  });

  return named.map(({ hashed, ...seat }) => {
    const others = named.filter(({ agent }) => agent !== seat.agent);
    const peer = (form: 'label' | 'hashed'): string =>
      exchange === 'self'
        ? 'self'
        : others
            .map((other) => other[form])
            .sort()
            .join(' + ');
    return { ...seat, peer: peer('label'), stored: { model: hashed, peer: peer('hashed') } };
  });
}

/** The name, with the settings that tell it from its namesakes: `ollama/phi3 temperature=0`. */
function labelOf(
  model: Model,
  namesakes: { model: Model }[],
  spell: (system: string) => string,
): string {
  const written = (key: (typeof SETTINGS)[number]): string => {
    if (model[key] === undefined || model[key] === '') return 'none';
    return key === 'system' ? spell(model.system ?? '') : canonical(model[key]);
  };

  const differing = SETTINGS.filter((key) =>
    namesakes.some((other) => canonical(other.model[key]) !== canonical(model[key])),
  );
  return [model.name, ...differing.map((key) => `${key}=${written(key)}`)].join(' ');
}

export function seatAt(params: { models: Model[]; exchange: string }, agent: number): Seat {
  const seat = seatsOf(params)[agent];
  if (seat === undefined) throw new Error(`there is no agent ${agent}`);
  return seat;
}
