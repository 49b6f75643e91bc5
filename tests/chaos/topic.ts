import { randomUUID } from 'node:crypto';
import { kafkaClient, Partitioners } from '../../adapters/kafka/client.js';
import type { MurmurEvent } from '../../core/events/event.js';
import { kafkaSettings } from '../../services/setup/environment.js';
import type { Cluster } from '../support/cluster.js';
import { until } from '../support/murmur.js';

const patient = { retries: 10, initialRetryTime: 100, maxRetryTime: 2000 };

/** Every event of these sweeps that is on the cluster's topic now, in each partition's order. */
export async function readTopic({ env, topic }: Cluster, sweeps: string[]) {
  const kafka = kafkaClient(kafkaSettings(env));
  const admin = kafka.admin({ retry: patient });
  const consumer = kafka.consumer({ groupId: randomUUID(), maxWaitTimeInMs: 50, retry: patient });
  const events: MurmurEvent[] = [];
  const read = new Map<number, number>();

  try {
    const ends = await admin.fetchTopicOffsets(topic);
    await consumer.subscribe({ topics: [topic], fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      async eachBatch({ batch }) {
        for (const { headers, value } of batch.messages) {
          if (sweeps.includes(String(headers?.sweep))) events.push(JSON.parse(String(value)));
        }
        read.set(batch.partition, Number(batch.lastOffset()) + 1);
      },
    });
    await until('the topic is read', () =>
      ends.every(({ partition, high }) => (read.get(partition) ?? 0) >= Number(high)),
    );
    return events;
  } finally {
    await Promise.all([admin.disconnect(), consumer.disconnect()]);
  }
}

/** Writes each value to every partition, as a foreign producer might. */
export async function writeToTopic({ env, topic }: Cluster, values: (string | Buffer | null)[]) {
  const settings = kafkaSettings(env);
  const createPartitioner = Partitioners.DefaultPartitioner;
  const producer = kafkaClient(settings).producer({ createPartitioner, retry: patient });
  const messages = values.flatMap((value) =>
    Array.from({ length: settings.partitions }, (_, partition) => ({ partition, value })),
  );

  await producer.connect();
  await producer.send({ topic, messages }).finally(() => producer.disconnect());
}

/** What a consumer takes that drops repeats by `seq`, and the events that came before their turn. */
export function inTurn(events: MurmurEvent[]) {
  const last = new Map<string, number>();
  const taken: MurmurEvent[] = [];
  const early: string[] = [];

  for (const event of events) {
    const stream = `${event.source} ${event.subject}`;
    const next = (last.get(stream) ?? 0) + 1;
    if (event.seq > next) early.push(event.id);
    if (event.seq !== next) continue;

    last.set(stream, next);
    taken.push(event);
  }
  return { taken, early };
}
