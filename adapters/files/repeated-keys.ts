import { isScalar, visit, YAMLParseError, type Document } from 'yaml';

/** The keys that a mapping has twice. The parser's own check takes minutes on 100,000 keys. */
export function repeatedKeys(document: Document): YAMLParseError[] {
  const errors: YAMLParseError[] = [];

  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<unknown>();

      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        const [start = 0, end = 0] = range ?? [];
        if (seen.has(value))
          errors.push(new YAMLParseError([start, end], 'DUPLICATE_KEY', 'Map keys must be unique'));
        seen.add(value);
      }
    },
  });
  return errors;
}
