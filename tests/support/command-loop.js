// Runs the built command once for each line of stdin, so that it is loaded once. A line is [args, env].
import { once } from 'node:events';
import { createInterface } from 'node:readline';

const [node, , path, mark] = process.argv;
let command;

// Each command that pipes to stdout leaves its listeners there.
process.stdout.setMaxListeners(0);

for await (const line of createInterface({ input: process.stdin })) {
  const [args, env] = JSON.parse(line);
  process.argv = [node, path, ...args];
  Object.assign(process.env, env);

  if (command) await command.main();
  else command = await import(path);

  // A command ends when its process would, so one that leaves something open still hangs its test.
  process.stdin.unref();
  await once(process, 'beforeExit');
  process.stdin.ref();

  process.stdout.write(`${mark}${process.exitCode ?? 0}${mark}`);
  process.stderr.write(mark);
  process.exitCode = undefined;
  process.removeAllListeners('SIGINT').removeAllListeners('SIGTERM');
}
