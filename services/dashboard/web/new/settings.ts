// The values of a sweep file that a form offers. The form edits the file's text, so the file stays
// the one account of the experiment, and runs the same from the command line.
import { isMap, isScalar, isSeq, parse, parseDocument, type Scalar } from 'yaml';

export interface Setting {
  kind: 'name' | 'model' | 'number';
  label: string;
  value: string;
  /** The comment after it. */
  hint: string | undefined;
  /** Where the value stands in the text. */
  range: [start: number, end: number];
}

const MODEL = /^[\w-]+\/\S+$/;

function* scalarsIn(node: unknown, path: string[]): Generator<[string[], Scalar]> {
  if (isScalar(node)) yield [path, node];
  if (isSeq(node)) {
    for (const [at, item] of node.items.entries()) yield* scalarsIn(item, [...path, `${at + 1}`]);
  }
  if (isMap(node)) {
    for (const { key, value } of node.items) yield* scalarsIn(value, [...path, String(key)]);
  }
}

function kindOf(path: string[], value: unknown): Setting['kind'] | undefined {
  const [section, key] = path;
  if (path.length === 1 && section === 'name') return 'name';
  if (typeof value === 'number') {
    const isOffered =
      key === undefined
        ? section === 'seeds'
        : path.length === 2 && (section === 'params' || section === 'limits');
    return isOffered ? 'number' : undefined;
  }

  const isParameter = (section === 'params' || section === 'grid') && path.at(-1) !== 'file';
  return isParameter && typeof value === 'string' && MODEL.test(value) ? 'model' : undefined;
}

function labelOf([section = '', ...keys]: string[]): string {
  if (section === 'limits') return `limit on ${keys.join(' ')}`;
  return keys.filter((key, at) => at === 0 || key !== 'name').join(' ') || section;
}

export function settingsIn(text: string): Setting[] {
  return [...scalarsIn(parseDocument(text).contents, [])].flatMap(([path, scalar]) => {
    const { value, source, range, comment, type } = scalar;
    const kind = kindOf(path, value);
    if (!kind || !range || type?.startsWith('BLOCK')) return [];

    const hint = comment?.split('\n')[0]?.trim();
    return {
      kind,
      label: labelOf(path),
      value: source ?? String(value),
      hint,
      range: [range[0], range[1]],
    };
  });
}

/** The text with one value replaced, and all else as it was written. */
export function withSetting(
  text: string,
  { kind, range: [start, end] }: Setting,
  value: string,
): string {
  const isBare =
    /^[A-Za-z][\w./:-]*\w$/.test(value) &&
    parse(value) === value &&
    !/["']/.test(text.charAt(start));
  const written = kind === 'number' || isBare ? value : JSON.stringify(value);
  return text.slice(0, start) + written + text.slice(end);
}
