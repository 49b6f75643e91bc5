import { groups } from 'd3-array';
import type { Cell } from '../cells/cell.js';
import { modelsOfCell } from '../fork/seats.js';
import type { Endpoints } from './endpoint.js';
import { splitModelName } from './model.js';
import { changesIn, isVersion } from './served.js';
import type { Usage } from './spend.js';

const OLLAMA_DIGEST = /^[0-9a-f]{12}\b/;

/** For a report's methods: where a model was sampled otherwise than its parameters alone would say. */
export function samplingNotes(cells: Cell[], usage: Usage[], endpoints: Endpoints): string[] {
  const models = cells.flatMap(modelsOfCell).map(({ model }) => model);

  return groups(models, ({ name }) => name).flatMap(([name, settings]) => {
    const served = usage.flatMap((row) =>
      row.model === name && isVersion(row.served) ? row.served : [],
    );
    if (served.length === 0) return [];

    // An imported sweep's endpoint may be unknown here.
    const api = endpoints.get(splitModelName(name).endpoint)?.api;
    const isOllama = api ? api === 'ollama' : served.every((one) => OLLAMA_DIGEST.test(one));
    const hasNoSwitches = api === 'responses' || api === 'anthropic';
    const others = `${hasNoSwitches ? 'top_p, ' : ''}top_k, min_p and repetition penalty`;
    const left = isOllama ? 'min_p' : others;

    const changes = served.map(changesIn);
    const unsent = [...new Set(changes.flatMap((change) => change.unsent))];
    const thinks = [...new Set(changes.flatMap((change) => change.think ?? []))];

    return [
      settings.some(({ server_defaults }) => hasNoSwitches || server_defaults !== false) &&
        `${name} was sampled with the server's own defaults for ${left}, unless its parameters give them.`,
      settings.some(({ temperature }) => temperature === null) &&
        `${name} was sampled at the server's own temperature, where its parameters have none.`,
      unsent.length > 0 &&
        `${name} was sent no ${unsent.join(', ')}, whatever its parameters say, so the server's own defaults applied there.`,
      thinks.length > 0 && `${name} was sent think: ${thinks.join(' and ')} by its endpoint.`,
    ].filter((note) => note !== false);
  });
}
