import { join } from 'node:path';
import { build } from 'rolldown';
import { digest } from '../../core/values/hash.js';
import { WORKFLOW_VERSION } from '../../core/workflow-version.js';
import { ROOT } from '../support/murmur.js';

/**
 * The code of each version. If today's differs, running sweeps could stall on an upgrade: raise
 * WORKFLOW_VERSION, and add a line here. Never change the line of a version that was released.
 */
const CODE = {
  1: '683096af6c72224434ba4e7fe0623abf',
};

/** Of all our code in the workflow bundle, without its comments, layout and local names. */
async function digestOfWorkflows(edit = (source: string) => source) {
  const { output } = await build({
    input: join(ROOT, 'dist/workflows/index.js'),
    external: (id) => id.startsWith('@temporalio/'),
    plugins: [{ name: 'edit', transform: edit }],
    output: { minify: true, comments: false, sourcemapIgnoreList: false },
    write: false,
  });
  return digest(output[0].code);
}

test('the workflows have not changed since WORKFLOW_VERSION was last raised', async () => {
  expect(Object.entries(CODE).at(-1)).toEqual([`${WORKFLOW_VERSION}`, await digestOfWorkflows()]);
});

test.each([
  ['a timer', "sleep('1 second')", "sleep('2 seconds')", false],
  ['when a sweep continues as new', 'MOST_CHILDREN = 1800', 'MOST_CHILDREN = 1700', false],
  ["the engine's window", 'window.size === 0 && !changed', 'window.size === 0', false],
  ['a comment', 'The sweep was resumed', 'It was resumed', true],
])('the digest of the code notices all but a comment: %s', async (_, was, now, isSame) => {
  let edits = 0;
  const edited = await digestOfWorkflows((source) => source.replace(was, () => (edits++, now)));

  expect(edits).toBeGreaterThan(0);
  expect(edited === (await digestOfWorkflows())).toBe(isSame);
});
