import { group } from 'd3-array';
import { textsIn } from '../values/texts-in.js';
import { nameKey } from './cell.js';

/** `row.name`, `row['First name']` or `map(attribute='name')`. */
const KEY = /\.([\p{L}_][\p{L}\p{N}_]*)|[[(=,]\s*['"]([^'"\n]{1,100})['"]/gu;

/** Gives a file's column names as they are read. */
export type Naming = (names: string[]) => string[];

/**
 * Spells each column as a protocol does, so that `item.question` reads the column QUESTION. A column
 * keeps its name if the protocol or a parameter has just that, or if another column could be meant.
 */
export function namingFor(protocol: unknown, params: unknown): Naming {
  const read = textsIn(protocol).flatMap((text) =>
    [...text.matchAll(KEY)].map(([, dotted, quoted]) => dotted ?? quoted ?? ''),
  );
  const exact = new Set([...read, ...textsIn(protocol), ...textsIn(params)]);
  const spellings = new Map(read.map((name) => [nameKey(name), name]));

  return (names) => {
    const alike = group(names, nameKey);
    return names.map((name) => {
      const key = nameKey(name);
      const isAlone = alike.get(key)?.length === 1;
      return isAlone && !exact.has(name) ? (spellings.get(key) ?? name) : name;
    });
  };
}
