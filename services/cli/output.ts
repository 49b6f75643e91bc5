import { createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { replaceFile } from '../../adapters/files/replace-files.js';
import { codeOf, InputError, messageOf } from '../../core/input/errors.js';

/** How the user started Murmur, so that a suggested command can be typed as it is. */
export const MURMUR = process.env.npm_command ? 'npx murmur' : 'murmur';

/** A model's text must not be able to move the cursor or retitle the terminal. */
function inert(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');
}

/** Takes whole characters, as the writers of tables and events give them. */
function terminal(): Writable {
  return new Writable({
    write: (chunk, _encoding, done) => void process.stdout.write(inert(String(chunk)), done),
  });
}

/** A result, on stdout: as JSON if asked for, else as `readable` words it. */
export function print<T>(
  { json }: { json?: boolean },
  result: T,
  readable: (result: T) => string,
): void {
  const text = json ? JSON.stringify(result, null, 2) : readable(result);
  // JSON leaves the controls above U+007E as they are, and a program must get them so.
  process.stdout.write(`${json && !process.stdout.isTTY ? text : inert(text)}\n`);
}

/** Progress, warnings and errors, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

/** The descriptor that a name such as /dev/stdout stands for. */
function descriptorOf(file: string): number | undefined {
  const [, number] = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(file) ?? [];
  return number ? Number(number) : { '/dev/stdout': 1, '/dev/stderr': 2 }[file];
}

async function writeInPlace(out: Writable, write: (out: Writable) => Promise<void>): Promise<void> {
  await Promise.all([finished(out), write(out).then(() => out.end())]);
}

/** Writes to stdout, or to a file that appears only once it is whole. */
export async function writeOut(
  file: string | undefined,
  write: (out: Writable) => Promise<void>,
): Promise<void> {
  if (file === undefined) return write(process.stdout.isTTY ? terminal() : process.stdout);

  if (file.endsWith('/')) throw new InputError({ file, message: 'names a folder; name a file' });

  const isDeviceOrPipe = (await stat(file).catch(() => null))?.isFile() === false;
  const fd = descriptorOf(file);
  try {
    if (isDeviceOrPipe) await writeInPlace(createWriteStream(file), write);
    // The shell has that file open, and may write more to it.
    else if (fd !== undefined)
      await writeInPlace(createWriteStream('', { fd, autoClose: false }), write);
    else await replaceFile(file, write);
  } catch (error) {
    const isOfSystem = typeof error === 'object' && error !== null && 'syscall' in error;
    if (!isOfSystem || codeOf(error) === 'EPIPE') throw error;
    throw new InputError({ file, message: `cannot be written: ${messageOf(error)}` });
  }
}
