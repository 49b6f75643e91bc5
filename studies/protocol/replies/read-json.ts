import { jsonObjectIn, jsonParts } from '../../../core/replies/json-object-in.js';
import type { Entry, FieldValue } from '../protocol.js';
import { asText, complete, spelt, stated } from './read-entry.js';

export function readJson(entries: Entry[], text: string, cut: boolean): FieldValue[] | undefined {
  const object = new Map(Object.entries(jsonObjectIn(text) ?? {}));
  const sources = (jsonParts(text) ?? []).map(({ source }) => source).join('\n');
  const isAlone = /^(```\w*\s*)?(```)?$/.test(text.replace(sources, () => '').trim());
  // Prose can stand in for one value, but cannot say which of several it means.
  const statement = entries.length === 1 ? text : sources;

  return complete(
    entries.map((entry) => {
      const given = object.get(entry.name);
      if (entry.field.type === 'text') return asText(entry, given);

      const isOnce = isAlone && sources.split(JSON.stringify(entry.name)).length <= 2;
      return (isOnce ? spelt(entry, given) : undefined) ?? stated(entry, statement, cut);
    }),
  );
}
