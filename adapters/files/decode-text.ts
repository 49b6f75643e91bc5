import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InputError } from '../../core/input/errors.js';

/** The zero bytes beside line ends and letters that UTF-32, or UTF-16 without a mark, leaves. */
const WIDE = /\n\0|\0\n|\0.?\0/;

/** Any bytes are valid Windows-1252, where UTF-8 shows as "Ã©" and another script as a run of accents. */
const NOT_WESTERN = /Ã\P{ASCII}|â€|(?:(?![…–—·\xA0])\P{ASCII}){6}/u;

/** A text file's content with `\n` line ends. Refuses text that came out garbled. */
export function decodeText(bytes: Uint8Array, file?: string): string {
  // This is a browser's decoding, in which a byte-order mark overrides the encoding that is named.
  const text = legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'windows-1252').replace(
    /\r\n?/g,
    '\n',
  );
  if (!isGarbled(text, bytes)) return text;

  const lines = Buffer.from(bytes).toString().split('\n');
  throw new InputError({
    file,
    line: lines.findIndex((line) => /[\0\uFFFD]/.test(line)) + 1,
    message:
      'the text is not all UTF-8, Windows-1252, or UTF-16 with a byte-order mark; save the file as UTF-8',
  });
}

function isGarbled(text: string, bytes: Uint8Array): boolean {
  if (WIDE.test(text)) return true;
  if (isUtf8(bytes)) return false;

  const marked = getBOMEncoding(bytes);
  if (!marked) return NOT_WESTERN.test(text);
  try {
    new TextDecoder(marked, { fatal: true }).decode(bytes);
    return false;
  } catch {
    return true;
  }
}
