import { sum } from 'd3-array';
import { kafkaClient } from '../../adapters/kafka/client.js';
import { consumeEvents, type EventConsumer } from '../../adapters/kafka/consumer.js';
import { countParked } from '../../adapters/postgres/applied.js';
import { sweepsBehind } from '../../adapters/postgres/sweeps.js';
import { messageOf } from '../../core/input/errors.js';
import { createContext } from '../../engine/context.js';
import { repeat } from '../../engine/repeat.js';
import { projectDelivered, watchForLosses } from '../../engine/tables/from-kafka.js';
import { polledGauge } from '../host/gauge.js';
import type { Service } from '../host/service.js';
import { stopped } from '../host/stopped.js';
import { loadConfig } from '../setup/config.js';
import { kafkaSettings } from '../setup/environment.js';

const LOSS_CHECK_MS = 2000;

export const service: Service = {
  port: 7413,

  async prepare({ env, db, log, registry, stopping, probes }) {
    const context = createContext(await loadConfig(env), db, log);
    const settings = kafkaSettings(env);
    let consumer: EventConsumer | undefined;

    probes.kafka = async () => {
      if (!consumer?.isConnected()) throw new Error('the projector is not in its consumer group');
      return 'consuming';
    };

    polledGauge(
      registry,
      'murmur_projector_lag_events',
      'Events in the log that are not in the tables yet.',
      async () =>
        sum(await sweepsBehind(db, 'projector'), (sweep) => sweep.position - sweep.projected),
    );
    polledGauge(
      registry,
      'murmur_parked_episodes',
      'Episodes with an event that could not be applied.',
      () => countParked(db),
    );

    return {
      async run() {
        consumer = consumeEvents(kafkaClient(settings, log), settings, {
          group: env.KAFKA_GROUP || `${settings.topic}.projector`,
          makesTopic: true,
          handle: (events) => projectDelivered(context, events),
          onError: (error) => log.warn({ error: messageOf(error) }, 'consuming failed; going on'),
        });
        const mendLosses = watchForLosses(context);
        const watch = repeat('looking for lost events', log, () =>
          mendLosses().then(() => LOSS_CHECK_MS),
        );

        await stopped(stopping);
        await Promise.all([consumer.stop(), watch.stop()]);
      },
    };
  },
};
