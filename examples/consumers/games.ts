// Prints each game's welfare as it ends, until Ctrl-C. With no argument it follows every sweep.
//
// In a project with murmur-sim installed and "type": "module":
//   KAFKA_BROKERS=127.0.0.1:9092 npx tsx games.ts [SWEEP]
import { subscribe } from 'murmur-sim';

const [sweep] = process.argv.slice(2);
const stopping = new AbortController();
process.once('SIGINT', () => stopping.abort());

await subscribe({ sweeps: sweep ? [sweep] : undefined, signal: stopping.signal }, (event) => {
  // A plugin's study may use the same type for something else.
  if (event.study === 'network-games' && event.type === 'murmur.game.ended.v1') {
    console.log(`${event.sweep} ${event.subject} ${event.data.discounted_welfare}`);
  }
  if (event.type === 'murmur.sweep.paused.v1') {
    console.error(`${event.sweep} is paused: ${event.data.cause}`);
  }
});
