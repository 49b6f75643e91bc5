import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { InputError } from '../../core/input/errors.js';

/** UTF-32's little-endian mark starts with UTF-16's, so it is tried first. */
const MARKS = { fffe0000: 'utf-32le', '0000feff': 'utf-32be', fffe: 'utf-16le', feff: 'utf-16be' };

/** UTF-8's byte-order mark, accented letters and curly punctuation, a character per byte. */
const UTF_8_BYTES = /^\xEF\xBB\xBF|\xC3[\x80-\xBF]|\xE2\x80[\x80-\xBF]/;

/** Western text has no long run of bytes above 127, dashes, dots and hard spaces aside. */
const OTHER_SCRIPT = /(?:(?![\x85\x96\x97\xA0\xB7])[\x80-\xFF]){6}/;

/** A text file's content with `\n` line ends. Refuses bytes that it could only guess at. */
export function decodeText(bytes: Uint8Array, file?: string): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const encoding = wideEncoding(buffer) ?? narrowEncoding(buffer, file);

  // Node 20's own TextDecoder reads Windows-1252 as Latin-1, which loses € and curly quotes.
  return iconv.decode(buffer, encoding).replace(/\r\n?/g, '\n');
}

function wideEncoding(buffer: Buffer): string | undefined {
  const start = buffer.toString('hex', 0, 4);
  const marked = Object.entries(MARKS).find(([mark]) => start.startsWith(mark));
  if (marked) return marked[1];
  if (buffer.length % 2 === 1) return undefined;

  // Separators and line ends are ASCII in any language, and in UTF-16 one of their bytes is zero.
  const sample = buffer.subarray(0, 4096);
  const zeros = (side: number): number =>
    sample.filter((byte, at) => byte === 0 && at % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];

  if (Math.max(even, odd) < Math.max(2, sample.length / 50)) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

function narrowEncoding(buffer: Buffer, file: string | undefined): string {
  if (isUtf8(buffer)) return 'utf-8';

  const raw = buffer.toString('latin1');
  if (!UTF_8_BYTES.test(raw) && !OTHER_SCRIPT.test(raw)) return 'windows-1252';

  throw new InputError({
    file,
    line: raw.split('\n').findIndex((line) => !isUtf8(Buffer.from(line, 'latin1'))) + 1,
    message: 'the text is not all UTF-8, UTF-16 or Windows-1252; save the file as UTF-8',
  });
}
