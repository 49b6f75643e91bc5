// How an ask's reply is read, and what is asked when that fails.
import { readValues } from '../../../core/replies/read-values.js';
import { isRefusal } from '../../../core/replies/refusal.js';
import { complete, type Reading } from '../../../core/replies/wanted.js';
import type { Again, Question } from '../../../core/study/question.js';
import { isPrivate, type Entry, type Readings } from '../protocol.js';
import { readFree } from './read-free.js';
import { isClean } from './secrets.js';
import {
  freeInstruction,
  jsonInstruction,
  markedAmong,
  reminder,
  restatement,
  schemaOf,
} from './wording.js';

export type Asking = Pick<Question<Readings>, 'schema' | 'read' | 'reminder' | 'again'>;

/** A second reply is the last, so a private text that is still missing must not void what is heard. */
function lastly(entries: Entry[], readings: Reading[]): Readings | undefined {
  const isHeard = entries.some(({ field }) => !isPrivate(field));
  const maySpare = ({ type, field }: Entry): boolean =>
    isHeard && type === 'text' && isPrivate(field);
  return complete(
    entries.map((entry, at) => (maySpare(entry) ? (readings[at] ?? null) : readings[at])),
  );
}

function askingTwice(entries: Entry[], reader: typeof readFree, instruction: string): Asking {
  const told = { reminder: reminder(instruction) };
  return {
    ...told,
    read: (text, cut) => complete(reader(entries, text, cut)),
    again: () => ({ ...told, read: (text, cut) => lastly(entries, reader(entries, text, cut)) }),
  };
}

export function askingForJson(entries: Entry[]): Asking {
  return {
    ...askingTwice(entries, readValues, jsonInstruction(entries)),
    schema: schemaOf(entries),
  };
}

/** A schema would make its model give another answer, which is no restatement. */
function breaksBounds(entries: Entry[], unread: Entry[], prose: string, cut: boolean): boolean {
  const unbounded = entries.map((entry): Entry => {
    const type = entry.type === 'integer' ? 'number' : entry.type;
    return { ...entry, type, min: undefined, max: undefined };
  });
  const readings = readFree(unbounded, prose, cut);
  return entries.some((entry, at) => unread.includes(entry) && (readings[at] ?? null) !== null);
}

/** Speech is heard although private fields are missing, provided that nothing else is. */
function heardAnyway(entries: Entry[], readings: Reading[]): Readings | undefined {
  const hasSpeech = entries.some(({ type, field }) => type === 'text' && !isPrivate(field));
  const isWhole = entries.every(({ field }, at) => readings[at] !== undefined || isPrivate(field));
  return hasSpeech && isWhole ? readings.map((reading) => reading ?? null) : undefined;
}

/** What could be read of the prose stands, and the model is asked for the rest under a schema. */
function restating(entries: Entry[], prose: string, wasCut: boolean): Again<Readings> {
  const first = readFree(entries, prose, wasCut);
  const unread = entries.filter((_, at) => prose === '' || first[at] === undefined);
  const marked = markedAmong(entries);

  function read(text: string, cut: boolean): Readings | undefined {
    const readings = new Map(entries.map((entry, at) => [entry, first[at]]));
    const inJson = readValues(unread, text, cut);
    // A server may ignore the schema, and its model then use the tags or labels.
    const inMarks = readFree(entries, text, cut);

    for (const [at, entry] of unread.entries()) {
      const inMark = marked.includes(entry)
        ? (inMarks[entries.indexOf(entry)] ?? undefined)
        : undefined;
      readings.set(entry, inJson[at] === undefined ? inMark : inJson[at]);
    }
    const areClean = unread.every((entry) => isClean(entry, readings, marked));
    return areClean ? lastly(entries, [...readings.values()]) : undefined;
  }

  const keepsProse = prose !== '';
  const hasAnswered = keepsProse && !isRefusal(prose);
  const restates = hasAnswered && !breaksBounds(entries, unread, prose, wasCut);
  const told = restates ? restatement(unread, entries) : reminder(jsonInstruction(unread));
  const partial = heardAnyway(entries, first);
  return { keepsProse, restates, partial, schema: schemaOf(unread), reminder: told, read };
}

export function askingForProse(entries: Entry[], restates: boolean): Asking {
  const asking = askingTwice(entries, readFree, freeInstruction(entries));
  return restates ? { ...asking, again: (prose, cut) => restating(entries, prose, cut) } : asking;
}
