import { visit, type Document } from 'yaml';
import { InputError } from '../../core/input/errors.js';

export const FENCE = /^\s*```\w*\s*$/;
/** A hard space where YAML or JSON needs a plain one: in the indent, or after a dash or a key. */
const HARD_SPACE = /^ *-?\u00A0|^[ -]*"?[a-z_][\w.]*"?:\u00A0/;

export const FENCE_MESSAGE =
  'the content is inside a Markdown code fence; remove the ``` lines and any text outside them';
export const HARD_SPACE_MESSAGE =
  'this line has a hard (no-break) space, U+00A0, which only looks like a space; replace each with a plain one';

/** For a text that does not parse: names what a chat or a web page left in it, if anything. */
export function refusePasted(text: string, file: string): void {
  const lines = text.split('\n');

  const fence = lines.findIndex((line) => line.startsWith('```') && FENCE.test(line));
  if (fence >= 0) throw new InputError({ file, line: fence + 1, message: FENCE_MESSAGE });

  const hard = lines.findIndex((line) => HARD_SPACE.test(line));
  if (hard >= 0) throw new InputError({ file, line: hard + 1, message: HARD_SPACE_MESSAGE });
}

/** YAML takes a hard space for a letter, so such a line can parse, as something that was not meant. */
export function refuseHardSpaces(document: Document, text: string, file: string): void {
  if (!text.includes('\u00A0')) return;

  visit(document, {
    Scalar(_key, { type, range, source = '' }) {
      const start = range?.[0] ?? 0;
      const lead = text.slice(text.lastIndexOf('\n', start) + 1, start);
      if (type !== 'PLAIN' || !/^[ -]*$/.test(lead) || !HARD_SPACE.test(lead + source)) return;

      const line = text.slice(0, start).split('\n').length;
      throw new InputError({ file, line, message: HARD_SPACE_MESSAGE });
    },
  });
}
