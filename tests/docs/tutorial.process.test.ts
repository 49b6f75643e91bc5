import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expandPrompts } from '../../core/calls/prompt-delta.js';
import { startModelServer } from '../support/model-server.js';
import { ROOT, workspace } from '../support/murmur.js';

const ARCHIVE = join(ROOT, 'examples/gallery/results/anchor-smollm2.gz');
const page = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8');
const file = /```yaml\n(.*?)```/s.exec(page)![1];

/** Each command, with the parts of its output that the page shows. */
const steps = [...page.matchAll(/```sh\nmurmur (.*)\n```(?:\n\n```text\n([^]*?)```)?/g)].map(
  ([, command, output = '']) => ({
    args: command.split(' '),
    shown: output.split('…\n').filter(Boolean),
  }),
);

/** Answers each request as the real model did when the page was written. */
function recordedModel() {
  const replies = gunzipSync(readFileSync(ARCHIVE))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ record }) => record === 'reply');
  const bodyOf = expandPrompts(new Map(replies.map((reply) => [reply.hash, reply])));
  const texts = new Map(
    replies.map(({ hash, seed, reply }) => [
      JSON.stringify([seed, JSON.parse(bodyOf(hash)).messages]),
      reply.text,
    ]),
  );

  return startModelServer({
    models: ['smollm2:360m'],
    chat: ({ seed, messages }) => texts.get(JSON.stringify([seed, messages])) ?? 'not recorded',
  });
}

test("the tutorial's commands print what it shows, and draw its figure", async () => {
  const server = await recordedModel();
  const space = await workspace({}, { OLLAMA_HOST: server.ollamaUrl });
  const read = (path: string) => readFileSync(join(space.folder, 'reports/anchor', path), 'utf8');

  try {
    await space.hold();
    await space.write('anchor.yaml', file);
    expect(steps.map(({ args }) => args[0])).toEqual(['plan', 'run', 'show', 'report', 'power']);

    for (const { args, shown } of steps) {
      const printed = await space.ok(...args);
      for (const part of shown) expect(printed).toContain(part);
    }

    expect(read('report.html')).toContain(/^> (Confirmatory.*)/m.exec(page)![1]);
    const labels = (svg: string) => [...svg.matchAll(/>([^<]+)<\/text>/g)].map(([, text]) => text);
    const drawn = labels(read('figures/rounds_mean_guess.svg'));
    expect(drawn).toEqual(labels(readFileSync(join(ROOT, 'docs/images/anchor.svg'), 'utf8')));
    expect(drawn).toEqual(expect.arrayContaining(['1', '2', '3', 'mean_guess']));
  } finally {
    await Promise.all([space.close(), server.stop()]);
  }
});

test("with the tutorial's archive imported, its run needs no model", async () => {
  const server = await startModelServer();
  await server.stop();
  const space = await workspace({}, { OLLAMA_HOST: server.ollamaUrl });

  try {
    await space.hold();
    await space.ok('import', ARCHIVE);
    await space.write('anchor.yaml', file);

    const { args, shown } = steps[1];
    expect(await space.ok(...args)).toContain(shown[0]);
    expect(await space.ok('show', 'anchor', /its id is `(.*?)`/.exec(page)![1])).toContain(
      'anchor: 900',
    );
  } finally {
    await space.close();
  }
});
