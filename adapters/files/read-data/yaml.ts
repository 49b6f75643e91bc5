import { isNode, LineCounter, parseAllDocuments, visit, type Scalar } from 'yaml';
import { InputError } from '../../../core/input/errors.js';
import type { DataFile } from '../../../core/items/data-file.js';
import { refuseHardSpaces, refusePasted } from '../pasted-text.js';
import { repeatedKeys } from '../repeated-keys.js';
import { cutTexts } from '../yaml-slips.js';
import { asWritten, entriesOf, fileOf, readBothWays } from './document.js';
import { MEGABYTE } from './limits.js';

/** The parser takes seconds and some 100 MB of memory per megabyte. */
const MAX_MEGABYTES = 4;

export function readYaml(text: string, path: string): DataFile {
  if (text.length > MAX_MEGABYTES * MEGABYTE) {
    const message = `more than the ${MAX_MEGABYTES} MB that a YAML file may have; use JSON Lines`;
    throw new InputError({ file: path, message });
  }

  const lineCounter = new LineCounter();
  const lineOf = (offset = 0): number => lineCounter.linePos(offset).line;
  const documents = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    uniqueKeys: false,
  });

  const scalars: { node: Scalar; value: unknown; isKey: boolean }[] = [];

  for (const document of documents) {
    // A warning is an unknown tag, which would drop the first word of an option such as "!x y".
    const [fault] = [...document.errors, ...document.warnings, ...repeatedKeys(document)];
    if (fault) {
      refusePasted(text, path);
      const message = `not valid YAML: ${fault.message}`;
      throw new InputError({ file: path, line: lineOf(fault.pos[0]), message });
    }
    refuseHardSpaces(document, text, path);

    visit(document, {
      Scalar: (key, node) => void scalars.push({ node, value: node.value, isKey: key === 'key' }),
    });
  }

  const slips = documents
    .flatMap((document) => cutTexts(document, text))
    .map(({ offset, message }) => ({ file: path, line: lineOf(offset), message }));

  const file = readBothWays((literal) => {
    for (const { node, value, isKey } of scalars)
      node.value = (isKey ? asWritten : literal)(value, node.source ?? '');

    const entries = documents.flatMap((document) => {
      const lineAt = (at: (string | number)[]): number => {
        const node = document.getIn(at, true);
        return lineOf(isNode(node) ? node.range?.[0] : undefined);
      };
      return entriesOf(document.toJS(), lineAt, path);
    });
    return fileOf(entries, path);
  });
  return { ...file, ...(slips.length > 0 && { slips }) };
}
