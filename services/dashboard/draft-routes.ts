import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { decodeText } from '../../adapters/files/decode-text.js';
import { parseInput } from '../../core/input/parse-input.js';
import { withLines } from '../client/run-sweep.js';
import { readSweepFile, type SweepFile } from '../client/sweep-file.js';
import { listStarters, readStarter } from '../setup/starters.js';
import { ownApi } from './own-api.js';
import { sentFiles } from './sent-files.js';

const fileName = z
  .string()
  .regex(/^[^/\\]{1,255}$/, 'a name has 1 to 255 characters, and no slash');
const sentFileSchema = z.strictObject({ name: fileName, base64: z.string() });
export type SentFile = z.infer<typeof sentFileSchema>;

/** A sweep file as it stands in the browser, with the files that it names. */
const draftSchema = z.strictObject({
  name: fileName,
  text: z.string(),
  files: z.array(sentFileSchema).max(200),
});
export type Draft = z.infer<typeof draftSchema>;

const hidden = { schema: { hide: true } };
/** Room for the most data that a sweep may take, in Base64. */
const takingFiles = { ...hidden, bodyLimit: 48 * 2 ** 20 };

/** Reads a draft as the CLI reads a file, but never from this machine's disk. */
async function withDraft<T>(
  request: FastifyRequest,
  work: (file: SweepFile) => Promise<T>,
): Promise<T> {
  const { name, text, files } = parseInput(draftSchema, request.body);
  const contents = new Map(files.map((file) => [file.name, Buffer.from(file.base64, 'base64')]));
  const file = await readSweepFile(name, {}, sentFiles(contents.set(name, Buffer.from(text))));

  return work(file).catch((error: unknown) => {
    throw file.blame(error);
  });
}

export async function starterDraft(starter: string): Promise<Draft> {
  const { text, companions } = await readStarter(starter);
  const data = companions.filter(({ name }) => !name.endsWith('.schema.json'));
  return {
    name: `${starter}.yaml`,
    text: text.replace(/^# yaml-language-server.*\n#\n/, ''),
    files: data.map(({ name, content }) => ({ name, base64: content.toString('base64') })),
  };
}

/** What it takes to start a sweep from a browser. */
export function draftRoutes(app: FastifyInstance): void {
  app.get('/dashboard/starters', hidden, async () =>
    // No code is run from a browser.
    (await listStarters()).filter(({ folder }) => folder !== 'episodes'),
  );

  app.get<{ Params: { name: string } }>('/dashboard/starters/:name', hidden, ({ params }) =>
    starterDraft(params.name),
  );

  // A browser would read any file as UTF-8, and garble one that was saved otherwise.
  app.post('/dashboard/texts', takingFiles, async ({ body }) => {
    const { name, base64 } = parseInput(sentFileSchema, body);
    return { text: decodeText(Buffer.from(base64, 'base64'), name) };
  });

  app.post('/dashboard/plans', takingFiles, (request) =>
    withDraft(request, async (file) =>
      withLines(await ownApi(request).plan({ ...file.submission, prompts: true }), file),
    ),
  );

  app.post('/dashboard/sweeps', takingFiles, (request) =>
    withDraft(request, (file) => ownApi(request).submit(file.submission)),
  );
}
