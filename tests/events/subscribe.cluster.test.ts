import { randomUUID } from 'node:crypto';
import { kafkaClient } from '../../adapters/kafka/client.js';
import { createPublisher } from '../../adapters/kafka/publisher.js';
import { eventsOf } from '../../core/events/event.js';
import { freePort } from '../../scripts/stack/free-port.js';
import { subscribe } from '../../services/client/subscribe.js';
import { kafkaSettings } from '../../services/setup/environment.js';
import { until } from '../support/murmur.js';

let topic: string;
let publisher;
const admin = kafkaClient(kafkaSettings(process.env)).admin();

beforeEach(() => {
  topic = `murmur-${randomUUID()}`;
  const settings = { ...kafkaSettings(process.env), topic, partitions: 1 };
  publisher = createPublisher(kafkaClient(settings), settings);
});
afterEach(async () => {
  await publisher.close();
  await admin.deleteTopics({ topics: [topic] }).catch(() => {});
});
afterAll(() => admin.disconnect());

/** Events of one episode, which has the same id in every sweep. */
function events(name: string, seqs: number[], { type = 'agent.acted', creation = name } = {}) {
  const commit = { subject: 'e', time: new Date().toISOString(), facts: [{ type }] };
  return seqs.flatMap((seq) =>
    eventsOf({ creation, name, study: 's' }, { ...commit, seq, position: seq }),
  );
}

/** The ids that are handled, up to and including `last`. */
async function readUntil(last: string, options = {}, handle?) {
  const stopping = new AbortController();
  const ids: string[] = [];

  await subscribe({ kafka: { topic }, signal: stopping.signal, ...options }, async (event) => {
    await handle?.(event);
    ids.push(event.id);
    if (event.id === last) stopping.abort();
  });
  return ids;
}

test('it drops repeats, other sweeps and other types, and takes what a republish fills in', async () => {
  await publisher.publish([
    ...events('a', [1, 2, 1, 2, 5]),
    ...events('b', [1]),
    ...events('a', [6], { type: 'round.settled' }),
    ...events('a', [1], { creation: 'again' }),
    ...events('a', [1, 2, 3, 4, 5, 7]),
  ]);

  const ids = await readUntil('a:e:7', { sweeps: ['a'], types: ['murmur.agent.acted.v1'] });
  expect(ids).toEqual(['a:e:1', 'a:e:2', 'a:e:5', 'again:e:1', 'a:e:3', 'a:e:4', 'a:e:7']);
});

test('an event comes again for as long as its handler throws, and the next ones wait', async () => {
  await publisher.publish(events('a', [1, 2, 3]));
  const errors = [];
  let failures = 0;

  const ids = await readUntil('a:e:3', { onError: (error) => errors.push(error) }, ({ seq }) => {
    if (seq === 2 && failures++ < 4) throw new TypeError('not now');
  });

  expect(ids).toEqual(['a:e:1', 'a:e:2', 'a:e:3']);
  expect(errors.map(({ message }) => message)).toEqual(Array(4).fill('not now'));
});

test('a group goes on where it stopped, which is never past an event that failed', async () => {
  const group = topic;
  await publisher.publish(events('a', [1, 2]));
  expect(await readUntil('a:e:2', { group })).toEqual(['a:e:1', 'a:e:2']);

  await publisher.publish(events('a', [3]));
  const stopping = new AbortController();
  const failing = { group, kafka: { topic }, signal: stopping.signal };
  await subscribe({ ...failing, onError: () => stopping.abort() }, () => {
    throw new Error('never');
  });

  await publisher.publish(events('a', [4]));
  expect(await readUntil('a:e:4', { group })).toEqual(['a:e:3', 'a:e:4']);
});

test('it waits for the topic, and leaves making it to the relay', async () => {
  const errors = [];
  const reading = readUntil('a:e:1', { onError: (error) => errors.push(error) });

  await until('it says that it waits', () => errors[0]);
  expect(errors[0].message).toContain(`waiting for the topic ${topic}`);
  expect(await admin.listTopics()).not.toContain(topic);

  await publisher.publish(events('a', [1]));
  expect(await reading).toEqual(['a:e:1']);
});

test('it refuses a broker that is not there, and a type that would match nothing', async () => {
  const brokers = [`127.0.0.1:${await freePort()}`];

  await expect(subscribe({ kafka: { brokers } }, () => {})).rejects.toThrow(brokers[0]);
  await expect(subscribe({ types: ['agent.acted'] }, () => {})).rejects.toThrow('in full');
});
