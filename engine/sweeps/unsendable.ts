import { ollamaExtra } from '../../adapters/models/ollama-request.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import type { Model } from '../../core/calls/model.js';
import type { Cell, PlacedCell } from '../../core/cells/cell.js';
import { modelsOfCell } from '../../core/fork/seats.js';
import type { Problem } from '../../core/input/errors.js';
import { canonical } from '../../core/values/hash.js';

/** A chat model with its settings, and where the sweep file has one of them. */
export interface ModelSetting {
  model: Model;
  locate(...key: string[]): Problem['path'];
}

export function modelSettings(cells: (Cell & Partial<PlacedCell>)[]): ModelSetting[] {
  const found = cells.flatMap((cell) =>
    modelsOfCell(cell).map(({ model, path }) => ({
      model,
      locate: (...key: string[]) => cell.locate?.([...path, ...key]),
    })),
  );
  return [...new Map(found.map((setting) => [canonical(setting.model), setting])).values()];
}

/** The settings that this endpoint would drop, as far as its configuration tells. */
export function unsendable({ model, locate }: ModelSetting, { api }: EndpointConfig): Problem[] {
  if (api !== 'ollama') return [];

  const omit = { path: locate('omit'), message: "is not for Ollama's own API; remove it" };
  return [
    ...(model.omit ? [omit] : []),
    ...ollamaExtra(model.extra).unknown.map((name) => ({
      path: locate('extra', name),
      message: `Ollama has no setting "${name}", and would ignore it; remove it`,
    })),
  ];
}

/** Ollama's /v1 takes OpenAI's own fields, and ignores the rest. */
export function ignoredByOllamaV1({ model, locate }: ModelSetting): Problem[] {
  const { top_k, think, extra = {} } = model;
  const ignored = [
    top_k !== undefined && 'top_k',
    typeof think === 'boolean' && 'think',
    Object.keys(extra).some((name) => !/^(presence|frequency)_penalty$|^reasoning/.test(name)) &&
      'extra',
  ];

  return ignored
    .filter((key) => key !== false)
    .map((key) => ({
      path: locate(key),
      message:
        "cannot be sent through Ollama's /v1, which would ignore it; use Ollama's own API (ollama/NAME)",
    }));
}
