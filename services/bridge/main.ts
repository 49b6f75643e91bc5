// The Python package's child process. It is the client that the CLI is, so it reads sweep files, hosts
// or joins an embedded folder, and draws reports. Its standard input is a socket to the interpreter:
// it writes its address there, and takes the socket's end for the interpreter's.
import { Socket } from 'node:net';
import { connect } from '../client/connect.js';
import { keepHeapSmall } from '../setup/heap.js';
import { failureOf, serveCommands } from './server.js';

/** How long the calls in flight have to be stored, once there is nobody to wait for them. */
const ORPHAN_GRACE_MS = 2000;

keepHeapSmall();

const interpreter = new Socket({ fd: 0 });
const say = (message: object): boolean => interpreter.write(`${JSON.stringify(message)}\n`);

const ending = new Promise((end) => {
  process.on('SIGTERM', end);
  interpreter.resume().on('error', end);
  interpreter.once('close', () => end(setTimeout(() => process.exit(1), ORPHAN_GRACE_MS)));
});

try {
  const murmur = await connect();
  const { close, ...address } = await serveCommands(murmur);
  say({ value: address });

  await ending;
  await close();
  await murmur.close();
} catch (error) {
  say(failureOf(error));
}
interpreter.end(() => process.exit());
