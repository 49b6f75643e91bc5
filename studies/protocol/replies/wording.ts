import { isPrivate, type Entry } from '../protocol.js';

// All that Murmur adds to a protocol's requests. It enters their hashes, so it cannot change.

function range({ min, max }: Entry): string {
  if (min !== undefined && max !== undefined) return ` from ${min} to ${max}`;
  if (min !== undefined) return ` of at least ${min}`;
  return max === undefined ? '' : ` of at most ${max}`;
}

/** What an entry must be, in words. */
export function wanted(entry: Entry): string {
  switch (entry.field.type) {
    case 'text':
      return range(entry) ? `text${range(entry)} characters` : 'text';
    case 'integer':
      return `a whole number${range(entry)}`;
    case 'number':
      return `a number${range(entry)}`;
    case 'boolean':
      return 'true or false';
    case 'choice':
      return entry.choices.map((choice) => JSON.stringify(choice)).join(' or ');
  }
}

export function jsonInstruction(entries: Entry[]): string {
  const parts = entries.map(
    (entry) =>
      `${JSON.stringify(entry.name)}: <${wanted(entry)}${entry.optional ? ', or null' : ''}>`,
  );
  return `Reply with one JSON object: {${parts.join(', ')}}`;
}

function schemaOfEntry({ field: { type }, min, max, choices }: Entry): object {
  if (type === 'text') return { type: 'string', minLength: min, maxLength: max };
  if (type === 'boolean') return { type };
  if (type !== 'choice') return { type, minimum: min, maximum: max };

  const types = [...new Set(choices.map((choice) => typeof choice))];
  return { type: types.length === 1 ? types[0] : types, enum: choices };
}

/** Strict servers want every property to be required, so an optional one may be null. */
function propertyOf(entry: Entry): object {
  const schema = schemaOfEntry(entry);
  return entry.optional ? { anyOf: [schema, { type: 'null' }] } : schema;
}

export function schemaOf(entries: Entry[]): Record<string, unknown> {
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map((entry) => [entry.name, propertyOf(entry)])),
    required: entries.map(({ name }) => name),
    additionalProperties: false,
  };
}

/** How an entry is found in a free reply. With neither, it is read from the prose. */
export interface Mark {
  tag?: string;
  label?: string;
}

export function marksOf(entries: Entry[]): Map<Entry, Mark> {
  const isText = ({ field }: Entry): boolean => field.type === 'text';
  const unmarked = entries.filter(({ field }) => !field.tag && !field.label);

  function markOf(entry: Entry): Mark {
    const { field, name } = entry;
    const key = name.slice(field.name.length);
    if (field.tag) return { tag: field.tag + key };
    if (field.label)
      return {
        label: field.label.replace(/\s*(:?)\s*$/, (_, colon) => key.replace('_', ' ') + colon),
      };

    // "The answer is 5" would answer every one of several, so each then goes by its name.
    const hasRival = unmarked.some((other) => other !== entry && isText(other) === isText(entry));
    return hasRival ? { label: `${name}:` } : {};
  }
  return new Map(entries.map((entry) => [entry, markOf(entry)]));
}

/** The entries that have a tag or a label. */
export function markedAmong(entries: Entry[]): Entry[] {
  return [...marksOf(entries)].flatMap(([entry, { tag, label }]) => (tag || label ? [entry] : []));
}

export function freeInstruction(entries: Entry[]): string {
  const parts = [...marksOf(entries)].map(([entry, { tag, label }]) => {
    if (tag) return `${wanted(entry)} between <${tag}> and </${tag}>`;
    return label ? `${wanted(entry)} after "${label}"` : wanted(entry);
  });
  return `Reply with ${parts.join('; and ')}.`;
}

export function reminder(instruction: string): string {
  return `Your reply could not be read. ${instruction}`;
}

/** Asks for the `unread` entries of a reply in prose. */
export function restatement(unread: Entry[], entries: Entry[]): string {
  const speech = unread.filter(({ field }) => field.type === 'text' && !isPrivate(field));
  const names = speech.map(({ name }) => JSON.stringify(name)).join(' and ');
  const hasSecret = names !== '' && entries.some(({ field }) => isPrivate(field));

  return [
    'State the answer that you gave in that reply, without changing it.',
    ...(hasSecret ? [`Others will hear ${names}, so put nothing private there.`] : []),
    jsonInstruction(unread),
  ].join(' ');
}
