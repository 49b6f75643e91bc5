import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import { codeOf, InputError, messageOf, type Problem } from '../../core/input/errors.js';
import { isRecord } from '../../core/values/is-record.js';
import { decodeText } from './decode-text.js';
import { localDisk } from './disk.js';
import { HARD_SPACE_MESSAGE, refuseHardSpaces, refusePasted } from './pasted-text.js';
import { repeatedKeys } from './repeated-keys.js';
import { bareSwitches, changedDigits, cutTexts, type Slip } from './yaml-slips.js';

const MAX_BYTES = 2 * 2 ** 20;

/** A value that opens with Jinja's braces or goes on after a quote, has a colon, or has an index inside { }. */
const NEEDS_QUOTES = /: +(\{[{%]|'[^']*' *[^\s,}#]|[^\s{["'][^{}:]*:\s)|\{.*[\w)]\[/;
const QUOTE_IT = 'put an expression or a prompt in double quotes, or on the lines below a |';

export interface YamlFile {
  value: Record<string, unknown>;
  /** Where YAML has dropped or changed a part of what was written. */
  slips?: Problem[];
  /** The parameters that are a bare yes or no. */
  switches?: Problem[];
  /** Gives the problems of an InputError this file's name and lines, and passes other errors on. */
  blame(error: unknown): unknown;
}

/** A settings file or a prompt. */
export async function readText(file: string, disk = localDisk): Promise<string> {
  try {
    if ((await disk.stat(file)).size > MAX_BYTES) throw new Error('it is larger than 2 MiB');
    return decodeText(await disk.readFile(file));
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: 'there is no such file',
      EISDIR: 'it is a folder',
    };
    const message = `cannot be read: ${reasons[codeOf(error) ?? ''] ?? messageOf(error)}`;
    throw new InputError({ file, message });
  }
}

/** Where the deepest part of `path` that the document has begins. */
function placeOf(
  document: Document,
  path: NonNullable<Problem['path']>,
): { offset: number | undefined; below: number } {
  let node: unknown = document.contents;
  let offset: number | undefined;

  for (const part of path) {
    if (isMap(node)) {
      const pair = node.items.find(
        ({ key }) => isScalar(key) && String(key.value) === String(part),
      );
      if (!pair || !isScalar(pair.key)) break;
      [node, offset] = [pair.value, pair.key.range?.[0]];
    } else if (isSeq(node) && typeof part === 'number') {
      node = node.items[part];
      if (isNode(node)) offset = node.range?.[0];
    } else {
      // After a text's key, a number is a line of that text, which only | keeps as it is written.
      if (isScalar(node) && node.type === 'BLOCK_LITERAL' && typeof part === 'number') {
        return { offset: node.range?.[0], below: part + 1 };
      }
      break;
    }
  }
  return { offset, below: 0 };
}

/** Reads a YAML or JSON file that holds one mapping. */
export async function readYaml(file: string, disk = localDisk): Promise<YamlFile> {
  const lineCounter = new LineCounter();
  const text = await readText(file, disk);
  const document = parseDocument(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    uniqueKeys: false,
  });
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;

  const [flaw] = [...document.errors, ...document.warnings, ...repeatedKeys(document)];
  if (flaw) {
    refusePasted(text, file);
    const line = lineAt(flaw.pos[0]);
    const cure = NEEDS_QUOTES.test(text.split('\n')[line - 1] ?? '') ? `; ${QUOTE_IT}` : '';
    throw new InputError({ file, line, message: `not valid YAML: ${flaw.message}${cure}` });
  }
  refuseHardSpaces(document, text, file);

  let value: unknown;
  try {
    value = JSON.parse(JSON.stringify(document.toJS() ?? {}, finiteOnly));
  } catch (error) {
    throw new InputError({ file, message: messageOf(error).split('\n')[0] ?? '' });
  }
  if (!isRecord(value))
    throw new InputError({ file, line: 1, message: 'must hold a mapping of keys to values' });

  function locate(problem: Problem): Problem {
    if (problem.file || !problem.path) return problem;

    const { offset, below } = placeOf(document, problem.path);
    const line = lineAt(offset) + below;
    const hard = text.split('\n')[line - 1]?.includes('\u00A0');
    const message = hard ? `${problem.message} (${HARD_SPACE_MESSAGE})` : problem.message;
    return { ...problem, file, line, message };
  }

  const placed = ({ offset, message }: Slip): Problem => ({ file, line: lineAt(offset), message });

  return {
    value,
    slips: [...cutTexts(document, text), ...changedDigits(document)].map(placed),
    switches: bareSwitches(document).map(placed),
    blame: (error) =>
      error instanceof InputError ? new InputError(error.problems.map(locate)) : error,
  };
}

/** JSON would turn `.inf` and `.nan` into null. As text, they are refused where a number is due. */
function finiteOnly(_key: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}
