import { ModelFault } from '../../adapters/models/fault.js';
import { messageOf } from '../../core/input/errors.js';
import { excerpt } from '../../core/values/text.js';
import type { Check, ServedModels } from '../../core/views/checks.js';
import type { Setup } from '../context.js';
import { cureFor, listModels } from './preflight.js';

/** Says what it found, or throws. */
export type Probe = () => Promise<string>;

export function runProbes(probes: Record<string, Probe>): Promise<Check[]> {
  return Promise.all(
    Object.entries(probes).map(([name, probe]) =>
      probe().then(
        (detail): Check => ({ name, state: 'ok', detail }),
        (error: unknown): Check => ({ name, state: 'failed', detail: messageOf(error) }),
      ),
    ),
  );
}

/** `unset` are built-in endpoints that the operator has said nothing about. */
export async function checkEndpoints({ endpoints, env }: Setup, unset: string[]): Promise<Check[]> {
  const checks = [...endpoints].map(async ([endpoint, config]) =>
    (await listModels(config, env)).map(({ url, answer }): Check => {
      const name = `endpoint ${endpoint}`;
      if (!(answer instanceof ModelFault)) {
        return {
          name,
          state: 'ok',
          detail: `${url} serves ${excerpt(answer.names.join(', ')) || 'no model'}`,
        };
      }

      const state = unset.includes(endpoint) ? 'unused' : 'failed';
      return { name, state, detail: `${answer.message}. ${cureFor(answer, config)}` };
    }),
  );
  return (await Promise.all(checks)).flat();
}

/** The models that each endpoint lists, at any of its addresses. */
export async function servedModels(
  { endpoints, env }: Setup,
  unset: string[],
): Promise<ServedModels> {
  const listings = [...endpoints].map(async ([name, config]) => {
    const answers = (await listModels(config, env)).map(({ answer }) => answer);
    const names = answers.flatMap((answer) => (answer instanceof ModelFault ? [] : answer.names));
    const fault = answers.find((answer) => answer instanceof ModelFault);

    return {
      name,
      configured: !unset.includes(name),
      models: [...new Set(names)].sort().map((model) => `${name}/${model}`),
      problem: fault && names.length === 0 ? `${fault.message}. ${cureFor(fault, config)}` : null,
    };
  });
  return { endpoints: await Promise.all(listings) };
}
