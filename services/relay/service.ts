import { sum } from 'd3-array';
import { kafkaClient } from '../../adapters/kafka/client.js';
import { createPublisher } from '../../adapters/kafka/publisher.js';
import { describeKafka } from '../../adapters/kafka/topic.js';
import { sweepsBehind } from '../../adapters/postgres/sweeps.js';
import { relayOnce } from '../../engine/relay.js';
import { repeat } from '../../engine/repeat.js';
import { polledGauge } from '../host/gauge.js';
import type { Service } from '../host/service.js';
import { stopped } from '../host/stopped.js';
import { kafkaSettings } from '../setup/environment.js';

const REST_MS = 200;

export const service: Service = {
  port: 7412,

  async prepare({ env, db, log, registry, stopping, probes }) {
    const settings = kafkaSettings(env);
    const kafka = kafkaClient(settings, log);
    probes.kafka = () => describeKafka(kafka, settings);

    polledGauge(
      registry,
      'murmur_relay_lag_events',
      'Events in the log that are not on Kafka yet.',
      async () => sum(await sweepsBehind(db, 'relay'), (sweep) => sweep.position - sweep.relayed),
    );

    return {
      async run() {
        const publisher = createPublisher(kafka, settings);
        const relay = repeat('relaying', log, async () =>
          (await relayOnce(db, publisher.publish)) ? 0 : REST_MS,
        );

        await stopped(stopping);
        await relay.stop();
        await publisher.close();
      },
    };
  },
};
