import { join } from 'node:path';
import { rehearse } from '../../core/episode/rehearse.js';
import { project } from '../../core/events/projection.js';
import { resolveSweep } from '../../core/sweep/design.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { builtInStudies } from '../../studies/index.js';
import { ROOT } from '../support/murmur.js';

export const GALLERY = join(ROOT, 'examples/gallery');

export const fileOf = (name: string, set = {}) =>
  readSweepFile(join(GALLERY, `${name}.yaml`), { set });

/** A call as a script sees it. `seen` is all that the agent was sent. */
function viewOf({ request: { messages }, speaker }) {
  const [step, agent] = speaker.replace('before:', '').split('/');
  return {
    step,
    agent: Number(agent),
    prompt: messages.at(-1).content,
    seen: messages.map(({ content }) => content).join('\n'),
  };
}

/**
 * Plays a gallery file's first cell and item, as `--set` changes it, against a script in place of the
 * model. A reply that is no text is sent as JSON.
 */
export async function play(name: string, set: object, reply, seed = 1) {
  const { submission } = await fileOf(name, set);
  const { study, cells, items } = resolveSweep(builtInStudies(), submission);
  const [{ episode, facts, calls }] = await rehearse(study, {
    cells: [cells[0].params],
    items: items.length > 0 ? [items[0]] : undefined,
    seeds: [seed],
    script(call) {
      const given = reply(viewOf(call));
      return typeof given === 'string' ? given : JSON.stringify(given);
    },
  });

  const { rows } = project(study, episode, facts);
  const table = (name: string) => [...rows.get(name).values()];
  return {
    asked: calls.map(viewOf),
    measures: Object.fromEntries(table('measures').map(({ measure, value }) => [measure, value])),
    recorded: (name: string) =>
      table('records').flatMap(({ measure, value }) => (measure === name ? [value] : [])),
  };
}
