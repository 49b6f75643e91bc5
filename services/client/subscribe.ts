import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Kafka } from 'kafkajs';
import type { KafkaSettings } from '../../adapters/kafka/client.js';
import type { EngineFact } from '../../core/events/episode-facts.js';
import type { MurmurEvent } from '../../core/events/event.js';
import type { Fact } from '../../core/events/fact.js';
import { InputError, messageOf, UnavailableError } from '../../core/input/errors.js';
import type { SweepFact } from '../../core/sweep/facts.js';
import { sleep } from '../../engine/repeat.js';
import type { StudyFact } from '../../studies/index.js';
import { kafkaSettings } from '../setup/environment.js';
import { seenEvents } from './seen-events.js';

const REMEMBERED_SUBJECTS = 100_000;
const REPORTED = 'the handler failed';

/** The events that these facts are published as. Checking `type` narrows `data`. */
export type EventOf<F extends Fact> = F extends unknown
  ? Omit<MurmurEvent, 'type' | 'data'> & { type: `murmur.${F['type']}.v1`; data: Omit<F, 'type'> }
  : never;

export type BuiltInEvent = EventOf<SweepFact | EngineFact | StudyFact>;

export interface Subscription<Type extends string = string> {
  /** A Kafka consumer group, which goes on where it stopped. By default a new one, from the start. */
  group?: string | undefined;
  /** By default every sweep. */
  sweeps?: readonly string[] | undefined;
  /** In full, such as `murmur.episode.completed.v1`. By default every type. */
  types?: readonly Type[] | undefined;
  /** In place of KAFKA_BROKERS, KAFKA_TOPIC, KAFKA_TLS… and KAFKA_SASL_…. */
  kafka?: Partial<Pick<KafkaSettings, 'brokers' | 'topic' | 'ssl' | 'sasl'>> | undefined;
  /** Ends the subscription, once the batch in hand is handled and committed. */
  signal?: AbortSignal | undefined;
  /** Hears of each failure, after which reading goes on. By default they go to stderr. */
  onError?: ((error: unknown) => void) | undefined;
}

function settingsOf({ brokers, topic, ssl, sasl }: Subscription['kafka'] = {}): KafkaSettings {
  const KAFKA_BROKERS = brokers?.join(',') ?? process.env.KAFKA_BROKERS;
  const usual = kafkaSettings({ ...process.env, KAFKA_BROKERS });
  return { ...usual, topic: topic ?? usual.topic, ssl: ssl ?? usual.ssl, sasl: sasl ?? usual.sasl };
}

async function hasTopic(kafka: Kafka, { brokers, topic }: KafkaSettings): Promise<boolean> {
  const admin = kafka.admin();
  try {
    await admin.connect();
    return (await admin.listTopics()).includes(topic);
  } catch (error) {
    throw new UnavailableError(`Kafka at ${brokers.join(', ')}: ${messageOf(error)}`);
  } finally {
    await admin.disconnect();
  }
}

/**
 * Hands events from Kafka to `handle`, one at a time and without repeats, until `signal` fires. An
 * event that it throws on comes again. For a plugin's events, give their type as `Event`.
 */
export async function subscribe<
  Event extends MurmurEvent = BuiltInEvent,
  const Type extends Event['type'] = Event['type'],
>(
  subscription: Subscription<Type>,
  handle: (event: NoInfer<Extract<Event, { type: Type }>>) => unknown,
): Promise<void> {
  const { group = `murmur-reader-${randomUUID()}`, sweeps, types } = subscription;
  const { signal = new AbortController().signal } = subscription;
  const { onError = (error) => console.error(`murmur: ${messageOf(error)}`) } = subscription;

  const short = types?.find((type) => !/^murmur\..+\.v\d+$/.test(type));
  if (short) throw new InputError(`write the type "${short}" in full, as murmur.NAME.v1`);
  const isWanted = (event: MurmurEvent): event is Extract<Event, { type: Type }> =>
    types?.some((type) => type === event.type) ?? true;

  const settings = settingsOf(subscription.kafka);
  const { kafkaClient } = await import('../../adapters/kafka/client.js');
  const { consumeEvents } = await import('../../adapters/kafka/consumer.js');
  const kafka = kafkaClient(settings);

  // The relay makes the topic, with the operator's settings.
  for (let tries = 0; !signal.aborted && !(await hasTopic(kafka, settings)); tries++) {
    if (tries === 0) onError(new Error(`waiting for the topic ${settings.topic} to be made`));
    await sleep(1000, signal);
  }
  if (signal.aborted) return;

  const seen = seenEvents(REMEMBERED_SUBJECTS);

  async function deliver(events: MurmurEvent[]): Promise<void> {
    try {
      for (const event of events) {
        if (sweeps?.includes(event.sweep) === false || seen.has(event)) continue;
        if (isWanted(event)) await handle(event);
        seen.add(event);
      }
    } catch (error) {
      // kafkajs would try again in silence at first, and later report an error of its own.
      onError(error);
      throw new Error(REPORTED, { cause: error });
    }
  }

  const consumer = consumeEvents(kafka, settings, {
    group,
    handle: deliver,
    onError: (error) => messageOf(error) === REPORTED || onError(error),
  });
  await once(signal, 'abort');
  await consumer.stop();
}
