import type { Kafka, Message, Producer } from 'kafkajs';
import { SWEEP_SUBJECT, type MurmurEvent } from '../../core/events/event.js';
import { CompressionTypes, Partitioners, RETRY, type KafkaSettings } from './client.js';
import { ensureTopic } from './topic.js';

/** kafkajs does not split a send, and a broker's default cap is 1 MiB. */
const SEND_BYTES = 900_000;

export interface Publisher {
  /** Resolves once every replica has the events, in this order. One call at a time. */
  publish(events: MurmurEvent[]): Promise<void>;
  close(): Promise<void>;
}

function* sendsOf(events: MurmurEvent[]): Generator<Message[]> {
  let messages: Message[] = [];
  let size = 0;

  for (const event of events) {
    const value = Buffer.from(JSON.stringify(event));
    if (size > 0 && size + value.length > SEND_BYTES) {
      yield messages;
      [messages, size] = [[], 0];
    }

    const { type, sweep, subject, source } = event;
    const headers = { 'content-type': 'application/cloudevents+json', type, sweep };
    messages.push({ key: subject === SWEEP_SUBJECT ? source : subject, value, headers });
    size += value.length + 200;
  }
  if (messages.length > 0) yield messages;
}

export function createPublisher(kafka: Kafka, settings: KafkaSettings): Publisher {
  let producer: Producer | undefined;

  async function connect(): Promise<Producer> {
    await ensureTopic(kafka, settings);
    // kafkajs's idempotent mode can drop an acknowledged message; consumers drop repeats instead.
    producer = kafka.producer({
      idempotent: false,
      allowAutoTopicCreation: false,
      createPartitioner: Partitioners.DefaultPartitioner,
      retry: RETRY,
    });
    await producer.connect();
    return producer;
  }

  async function close(): Promise<void> {
    const open = producer;
    producer = undefined;
    await open?.disconnect();
  }

  return {
    close,
    async publish(events) {
      try {
        const sender = producer ?? (await connect());
        for (const messages of sendsOf(events)) {
          await sender.send({
            topic: settings.topic,
            acks: -1,
            compression: CompressionTypes.GZIP,
            messages,
          });
        }
      } catch (error) {
        // The next try starts afresh, and makes the topic again if it is gone.
        await close();
        throw error;
      }
    },
  };
}
