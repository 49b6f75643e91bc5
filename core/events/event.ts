import { z } from 'zod';
import type { Fact } from './fact.js';

/** The `subject` of the events that concern a sweep as a whole. */
export const SWEEP_SUBJECT = 'sweep';

/** Of a fact as JSON. With its envelope it must fit in a Kafka message, which the topic allows 8 MiB. */
export const MAX_EVENT_BYTES = 8_000_000;

const SOURCE_PREFIX = 'urn:murmur:sweep:';

/** A CloudEvents 1.0 envelope. */
export const eventSchema = z.object({
  specversion: z.literal('1.0'),
  id: z.string().describe('The same in every delivery of one event.'),
  source: z
    .string()
    .describe('Holds the creation id, which a later sweep of the same name does not share.'),
  type: z.string(),
  time: z.iso.datetime(),
  subject: z.string().describe('The episode, or "sweep".'),
  datacontenttype: z.literal('application/json'),
  sweep: z.string(),
  study: z.string(),
  seq: z.int().describe('Counts the events of one source and subject from 1, without gaps.'),
  position: z.int().describe('Counts all events of one source from 1, without gaps: the cursor.'),
  data: z.record(z.string(), z.unknown()),
});
export type MurmurEvent = z.infer<typeof eventSchema>;

export const eventPageSchema = z.object({
  events: z.array(eventSchema),
  after: z.number().describe('The position to go on from. It passes events of other types too.'),
  more: z.boolean(),
});
export type EventPage = z.infer<typeof eventPageSchema>;

/** Facts that were appended together. `seq` and `position` are those of the last. */
export interface Commit {
  subject: string;
  seq: number;
  position: number;
  time: string;
  facts: Fact[];
}

export function eventType(factType: string): string {
  return `murmur.${factType}.v1`;
}

export function eventsOf(
  sweep: { creation: string; name: string; study: string },
  commit: Commit,
): MurmurEvent[] {
  return commit.facts.map(({ type, ...data }, at) => {
    const before = commit.facts.length - 1 - at;

    return {
      specversion: '1.0',
      id: `${sweep.creation}:${commit.subject}:${commit.seq - before}`,
      source: SOURCE_PREFIX + sweep.creation,
      type: eventType(type),
      time: commit.time,
      subject: commit.subject,
      datacontenttype: 'application/json',
      sweep: sweep.name,
      study: sweep.study,
      seq: commit.seq - before,
      position: commit.position - before,
      data,
    };
  });
}

export function creationOf(event: MurmurEvent): string {
  return event.source.slice(SOURCE_PREFIX.length);
}

export function factOf(event: MurmurEvent): Fact {
  return { ...event.data, type: event.type.replace(/^murmur\.|\.v1$/g, '') };
}
