import { parseDocument, visit } from 'yaml';
import { isCode } from '../values/spelling.js';

/** A value as someone types it after `--set` or into a form: `20`, `true`, `[a, b]`, or plain text. */
export function typedValue(text: string): unknown {
  const document = parseDocument(text, { logLevel: 'error' });
  if (document.errors.length > 0 || document.contents?.comment) return text;

  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'number' && isCode(node.source ?? '')) node.value = node.source;
    },
  });

  try {
    const value: unknown = document.toJS();
    if (typeof value === 'string' && !/^["']/.test(text)) return text;

    const isSpelledOut = typeof value !== 'object' || /^\s*([[{]|null$)/.test(text);
    return isSpelledOut && (typeof value !== 'number' || Number.isFinite(value)) ? value : text;
  } catch {
    // Such as *bold*, which is an alias of nothing.
    return text;
  }
}
