import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkSweep, planChecked } from '../../engine/sweeps/plan.js';
import { withLines } from '../../services/client/run-sweep.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { builtInStudies } from '../../studies/index.js';

const prices = { m: { input: 1000, output: 1000 } };
const setup = {
  studies: builtInStudies(),
  endpoints: new Map([['gpu', { api: 'openai', prices }]]),
  env: {},
};

/**
 * Checks the sweep s.yaml among these files as `murmur plan` does. Gives its cells' parameters, its items,
 * its plan and its first prompts, or else the message that refuses it.
 */
export async function planned(
  files: Record<string, string | Uint8Array>,
  { set = {}, edition = undefined } = {},
) {
  const folder = mkdtempSync(join(tmpdir(), 'murmur-planned-'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const local = (text: string) => text.replaceAll(`${folder}/`, '');

  try {
    const file = await readSweepFile(join(folder, 's.yaml'), { set });
    const sent = JSON.parse(JSON.stringify(file.submission));
    const checked = await checkSweep(setup, sent, edition).catch((error) => {
      throw file.blame(error);
    });
    const plan = withLines(await planChecked(setup, checked, { prompts: true }), file);

    return {
      plan,
      cells: checked.sweep.cells.map(({ params }) => params),
      items: checked.sweep.items,
      warnings: plan.warnings.map(local),
      prompts: plan.prompts
        .filter(({ attempt }) => attempt === 1)
        .map(({ request }) => request.messages.at(-1).content),
    };
  } catch (error) {
    if (error.name === 'InputError') return { refusal: local(error.message) };
    throw error;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A sweep in which one agent gets this prompt, on line 7 if `head` is one line. */
export function asking(prompt: string, head: string) {
  return `${head}
protocol:
  roles:
    a: { model: gpu/m }
  each_round:
    - ask: all
      prompt: ${JSON.stringify(prompt)}
      reply: { say: { type: text } }
`;
}
