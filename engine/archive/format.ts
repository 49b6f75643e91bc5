import { sum } from 'd3-array';
import { z } from 'zod';
import { replySchema } from '../../core/calls/call.js';
import { scoreName, storedName } from '../../core/score/score.js';

export const ARCHIVE_VERSION = 2;

export const MAX_LINE_BYTES = 128 * 2 ** 20;
/** A round's prompts may have 60 million characters, and one in Chinese takes three bytes. */
export const MAX_UNPACKED_BYTES = 256 * 2 ** 20;

const place = z.int32().min(0);
/** A few spans could otherwise stand for any amount of text. */
const spansSchema = z
  .array(z.tuple([place, place]))
  .refine((spans) => sum(spans, ([start, end]) => Math.abs(end - start)) <= MAX_LINE_BYTES);

/**
 * An archive is JSON Lines: a header, every reply, the passages that their prompts quote, every commit in
 * order, and an end that holds the SHA-256 of all lines before it. Each of the header's `scores` follows
 * as an archive of its own. A long line of an episode's commit is packed into another. Format 1
 * has neither passages nor packed lines.
 */
export const headerSchema = z.object({
  murmur_archive: z.int(),
  name: storedName,
  study: z.string(),
  version: z.int(),
  scores: z.array(scoreName).optional(),
});

export const recordSchema = z.discriminatedUnion('record', [
  z.object({
    record: z.literal('reply'),
    hash: z.string(),
    model: z.string(),
    seed: z.int(),
    base: z.string().nullable(),
    kept: z.int(),
    suffix: z.string(),
    corpus: z.uuid().nullish(),
    spans: spansSchema.nullish(),
    reply: replySchema,
    reused: z.boolean(),
    replica: z.string().nullable(),
    milliseconds: z.int().nullable(),
  }),
  z.object({ record: z.literal('passage'), corpus: z.uuid(), start: place, text: z.string() }),
  z.object({
    record: z.literal('commit'),
    subject: z.string(),
    seq: z.int(),
    time: z.iso.datetime(),
    facts: z.array(z.looseObject({ type: z.string() })).min(1),
  }),
  z.object({ record: z.literal('packed'), brotli: z.string() }),
  z.object({ record: z.literal('end'), sha256: z.string() }),
]);
export type ArchiveRecord = z.infer<typeof recordSchema>;
export type ArchivedCommit = Extract<ArchiveRecord, { record: 'commit' }>;
