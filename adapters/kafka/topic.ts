import { setTimeout } from 'node:timers/promises';
import type { Admin, Kafka } from 'kafkajs';
import { messageOf } from '../../core/input/errors.js';
import { ConfigResourceTypes, RETRY, type KafkaSettings } from './client.js';

/** Room for the largest event, before compression. */
const MAX_MESSAGE_BYTES = 8 * 2 ** 20;

async function withAdmin<T>(kafka: Kafka, work: (admin: Admin) => Promise<T>): Promise<T> {
  const admin = kafka.admin({ retry: RETRY });
  try {
    await admin.connect();
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

async function refuseOtherCodecs(admin: Admin, topic: string): Promise<void> {
  const resources = [
    { type: ConfigResourceTypes.TOPIC, name: topic, configNames: ['compression.type'] },
  ];
  // A principal may be allowed to use a topic and not to read its settings.
  const described = await admin
    .describeConfigs({ resources, includeSynonyms: false })
    .catch(() => null);
  const codec = described?.resources[0]?.configEntries[0]?.configValue ?? 'producer';

  if (!['producer', 'gzip', 'uncompressed'].includes(codec)) {
    throw new Error(
      `topic ${topic} has compression.type ${codec}, which Murmur cannot read; set it to producer`,
    );
  }
}

/** Makes the topic unless it is there, and waits until each partition has a leader. */
export function ensureTopic(
  kafka: Kafka,
  { topic, partitions, replication }: KafkaSettings,
): Promise<void> {
  return withAdmin(kafka, async (admin) => {
    if (!(await admin.listTopics()).includes(topic)) {
      const configEntries = [
        { name: 'max.message.bytes', value: String(MAX_MESSAGE_BYTES) },
        { name: 'compression.type', value: 'producer' },
      ];
      await admin.createTopics({
        // kafkajs's own wait throws when a KRaft broker has not heard of the topic yet.
        waitForLeaders: false,
        topics: [
          { topic, numPartitions: partitions, replicationFactor: replication, configEntries },
        ],
      });
    }

    for (let tries = 1; ; tries++) {
      const metadata = await admin.fetchTopicMetadata({ topics: [topic] }).catch(() => null);
      if (metadata?.topics[0]?.partitions.every(({ leader }) => leader >= 0)) break;
      if (tries === 20) throw new Error(`topic ${topic} has a partition without a leader`);
      await setTimeout(250);
    }
    await refuseOtherCodecs(admin, topic);
  });
}

export function describeKafka(kafka: Kafka, { topic, brokers }: KafkaSettings): Promise<string> {
  return withAdmin(kafka, async (admin) => {
    const exists = (await admin.listTopics()).includes(topic);
    if (exists) await refuseOtherCodecs(admin, topic);
    return `topic ${topic} ${exists ? 'is there' : 'is not there yet; the relay makes it'}`;
  }).catch((error: unknown) => {
    throw new Error(`${brokers.join(', ')}: ${messageOf(error)}`);
  });
}
