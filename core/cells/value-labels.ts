import { group, least } from 'd3-array';
import { isServersOnly } from '../calls/model.js';
import { asShown } from '../sweep/defaults.js';
import { canonical, digest } from '../values/hash.js';
import { isRecord } from '../values/is-record.js';
import type { Value } from '../values/table.js';
import { counted, excerpt } from '../values/text.js';

const LONGEST_LABEL = 120;
const LONGEST_EXCERPT = 40;

function isModel(value: unknown): value is Record<string, unknown> & { name: string } {
  return isRecord(value) && typeof value.name === 'string';
}

function differingKeys(records: Record<string, unknown>[]): string[] {
  return [...new Set(records.flatMap(Object.keys))].filter(
    (key) =>
      // Such a key is Murmur's own, and tells a reader nothing.
      !key.startsWith('$') &&
      new Set(records.map((record) => canonical(record[key]))).size > 1 &&
      !isServersOnly(key, records),
  );
}

/** A few words of a text, from where it parts from the most similar of the others. */
function tellingWords(text: string, others: string[]): string {
  if (text.length <= LONGEST_EXCERPT) return excerpt(text);

  const shared = (other: string): number => {
    let length = 0;
    while (length < text.length && text[length] === other[length]) length++;
    return length;
  };
  const nearest = least(
    others.filter((other) => other !== text),
    (other) => -shared(other),
  );
  const same = text.slice(0, shared(nearest ?? ''));
  if (same.length < LONGEST_EXCERPT / 2) return excerpt(text, LONGEST_EXCERPT);

  // One shared word is kept, so that a text which simply ends there has something to show.
  const lead = /\S+\s+\S*$/.exec(same.slice(-LONGEST_EXCERPT / 2))?.[0] ?? '';
  return `…${excerpt(lead + text.slice(same.length), LONGEST_EXCERPT)}`;
}

/** A value by what tells it from the others, for one that is too long to spell out. */
function abridge(value: unknown, all: unknown[]): string {
  if (typeof value === 'string') {
    return tellingWords(
      value,
      all.filter((other) => typeof other === 'string'),
    );
  }
  if (Array.isArray(value)) {
    const listable = value.length > 0 && value.length <= 3;
    if (!listable && !value.every(isModel)) return counted(value.length, 'entry', 'entries');
    return value.map((entry) => abridge(entry, all.flat())).join(' + ');
  }
  if (!isRecord(value)) return canonical(value);

  const records = all.filter(isRecord);
  const keys = differingKeys(records).filter((key) => value[key] !== undefined);
  const part = (key: string): string =>
    abridge(
      value[key],
      records.map((record) => record[key]),
    );
  const fields = keys.filter((key) => key !== 'name').map((key) => `${key}=${part(key)}`);
  return [...(isModel(value) ? [value.name] : []), ...fields].join(' ') || 'default';
}

/** A model goes by its name, with those of its `settings` that tell it from another. */
function spell(value: unknown, settings: string[]): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value) && value.length > 0 && value.every(isModel)) {
    return value.map((entry) => spell(entry, settings)).join(' + ');
  }
  if (!isModel(value)) return canonical(value);

  const given = settings.filter((key) => value[key] !== undefined);
  return [value.name, ...given.map((key) => `${key}=${spell(value[key], [])}`)].join(' ');
}

/** How each of these values is written when it has no name. Two may come out alike. */
function speller(values: unknown[]): (value: unknown) => string {
  const clash = new Set(values.map((value) => spell(value, []))).size < values.length;
  const differing = differingKeys(values.flat().filter(isModel)).filter((key) => key !== 'name');

  return (value) => {
    const text = spell(value, clash ? differing : []);
    if (text.length <= LONGEST_LABEL) return text;

    // With nothing to differ from, only a hash tells it from another sweep's in stacked exports.
    if (values.length === 1) return `#${digest(value, 8)}`;
    return excerpt(abridge(value, values), LONGEST_LABEL);
  };
}

/**
 * One label per distinct value, by canonical form as in `names`. They are all different, and all of
 * one type so that they make a column.
 */
export function labelsFor(values: unknown[], names: Map<string, string>): Map<string, Value> {
  const nameOf = (value: unknown): string | undefined => names.get(canonical(value));
  const present = values.filter((value) => value !== null || nameOf(value) !== undefined);

  const plain = [
    present.filter((v) => typeof v === 'number'),
    present.filter((v) => typeof v === 'boolean'),
  ].find((ofType) => ofType.length === present.length);
  if (plain && names.size === 0) return new Map(plain.map((value) => [canonical(value), value]));

  // A name can cover several values, when another axis sets another part of the parameter.
  const spelt = [...group(present, nameOf)].flatMap(([name, alike]) => {
    const among = name === undefined ? present : alike;
    const shown = asShown(among);
    const spellShown = speller(among.map(shown));
    const spellOut = (value: unknown): string => spellShown(shown(value));
    return alike.map((value): [string, string] => {
      if (name === undefined) return [canonical(value), spellOut(value)];
      return [canonical(value), alike.length > 1 ? `${name} (${spellOut(value)})` : name];
    });
  });

  const taken = new Set<string>();
  return new Map(
    spelt.map(([key, text]) => {
      let label = text;
      for (let copy = 2; taken.has(label); copy++) label = `${text} (${copy})`;
      taken.add(label);
      return [key, label];
    }),
  );
}

/** A text among others, in a few words that tell it from them. */
export function wordingLabel(text: string, all: string[]): string {
  const distinct = [...new Set(all)].sort();
  const words = tellingWords(text, distinct);
  const alike = distinct.filter((other) => tellingWords(other, distinct) === words);
  return alike.length > 1 ? `${words} (${alike.indexOf(text) + 1})` : words;
}
