import { setTimeout } from 'node:timers/promises';
import type { Consumer, EachBatchPayload, Kafka, KafkaMessage } from 'kafkajs';
import { eventSchema, type MurmurEvent } from '../../core/events/event.js';
import { chunkedBy } from '../../core/values/chunked.js';
import { RETRY, type KafkaSettings } from './client.js';
import { ensureTopic } from './topic.js';

const HEARTBEAT_MS = 2000;
const SESSION_MS = 10_000;
/** Of one fetch, over all partitions, as compressed. A reply that repeats itself shrinks a thousandfold. */
const FETCH_BYTES = 128 * 1024;
/** Of the events that are parsed and handled together. */
const HANDLED_BYTES = 2 * 2 ** 20;

export interface Consumption {
  group: string;
  /** Only Murmur's own services make the topic, since they have the operator's settings. */
  makesTopic?: boolean;
  /** Events of one partition, in order. If it rejects, they come again. */
  handle(events: MurmurEvent[]): Promise<void>;
  /** Hears of each failure, after which the consumer joins again, and of messages that are no event. */
  onError(error: unknown): void;
}

export interface EventConsumer {
  /** Whether it is in its group and has heard from the broker lately. */
  isConnected(): boolean;
  stop(): Promise<void>;
}

/** Reads the topic from the group's offsets, or from its start, until stopped. */
export function consumeEvents(
  kafka: Kafka,
  settings: KafkaSettings,
  { group, makesTopic, handle, onError }: Consumption,
): EventConsumer {
  const stopping = new AbortController();
  let heardAt = 0;
  let leave = (): void => {};

  function eventIn({ value, offset }: KafkaMessage, partition: number): MurmurEvent[] {
    try {
      return [eventSchema.parse(JSON.parse(String(value)))];
    } catch {
      onError(new Error(`skipped partition ${partition}, offset ${offset}: it is no Murmur event`));
      return [];
    }
  }

  async function eachBatch({ batch, resolveOffset, heartbeat }: EachBatchPayload): Promise<void> {
    // kafkajs has no heartbeat of its own while a handler runs; a rebalance shows at the next fetch.
    const beats = setInterval(() => void heartbeat().catch(() => {}), HEARTBEAT_MS);
    try {
      for (const part of chunkedBy(
        batch.messages,
        HANDLED_BYTES,
        ({ value }) => value?.length ?? 0,
      ))
        await handle(part.flatMap((message) => eventIn(message, batch.partition)));
      resolveOffset(batch.lastOffset());
    } finally {
      clearInterval(beats);
    }
  }

  async function session(consumer: Consumer): Promise<void> {
    const ended = new Promise<unknown>((resolve) => {
      leave = () => resolve(undefined);
      consumer.on(consumer.events.CRASH, ({ payload }) => resolve(payload.error));
    });
    for (const name of [consumer.events.GROUP_JOIN, consumer.events.HEARTBEAT]) {
      consumer.on(name, () => (heardAt = Date.now()));
    }

    if (makesTopic) await ensureTopic(kafka, settings);
    await consumer.connect();
    await consumer.subscribe({ topics: [settings.topic], fromBeginning: true });
    await consumer.run({ eachBatch, eachBatchAutoResolve: false });

    const crash = await ended;
    if (crash) throw crash;
  }

  async function loop(): Promise<void> {
    while (!stopping.signal.aborted) {
      const consumer = kafka.consumer({
        groupId: group,
        allowAutoTopicCreation: false,
        sessionTimeout: SESSION_MS,
        rebalanceTimeout: 15_000,
        heartbeatInterval: HEARTBEAT_MS,
        // Waiting a moment for more makes fewer and larger transactions.
        minBytes: FETCH_BYTES,
        maxWaitTimeInMs: 300,
        maxBytes: FETCH_BYTES,
        retry: { ...RETRY, restartOnFailure: async () => false },
      });

      await session(consumer).catch(onError);
      heardAt = 0;
      await consumer.disconnect().catch(onError);
      await setTimeout(1000, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }
  const running = loop();

  return {
    isConnected: () => Date.now() - heardAt < 3 * SESSION_MS,
    stop() {
      stopping.abort();
      leave();
      return running;
    },
  };
}
