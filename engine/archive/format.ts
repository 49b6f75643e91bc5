import { z } from 'zod';
import { replySchema } from '../../core/calls/call.js';
import { scoreName, storedName } from '../../core/score/score.js';

export const ARCHIVE_VERSION = 1;

/**
 * An archive is JSON Lines: a header, every reply, every commit in order, and an end that holds the
 * SHA-256 of all lines before it. Each of the header's `scores` follows as an archive of its own.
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
    reply: replySchema,
    reused: z.boolean(),
    replica: z.string().nullable(),
    milliseconds: z.int().nullable(),
  }),
  z.object({
    record: z.literal('commit'),
    subject: z.string(),
    seq: z.int(),
    time: z.iso.datetime(),
    facts: z.array(z.looseObject({ type: z.string() })).min(1),
  }),
  z.object({ record: z.literal('end'), sha256: z.string() }),
]);
export type ArchiveRecord = z.infer<typeof recordSchema>;
export type ArchivedCommit = Extract<ArchiveRecord, { record: 'commit' }>;
