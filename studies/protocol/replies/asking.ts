// How an ask's reply is read, and what is asked when that fails.
import { named, readValues } from '../../../core/replies/read-values.js';
import { isRefusal } from '../../../core/replies/refusal.js';
import { complete, isWithin, type Reading } from '../../../core/replies/wanted.js';
import type { Again, Question } from '../../../core/study/question.js';
import { isPrivate, type Entry, type Readings } from '../protocol.js';
import { piecesOf } from './pieces.js';
import { readFree } from './read-free.js';
import { isClean, mayHoldSecret } from './secrets.js';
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
function breaksBounds(entries: Entry[], first: Reading[], prose: string, cut: boolean): boolean {
  const unbounded = entries.map((entry): Entry => {
    const type = entry.type === 'integer' ? 'number' : entry.type;
    return { ...entry, type, min: undefined, max: undefined };
  });
  const readings = readFree(unbounded, prose, cut);
  return first.some((reading, at) => reading === undefined && (readings[at] ?? null) !== null);
}

/** Lifts the bounds of a number that the prose may have broken, or the schema would make 25 of its 250. */
function openTo(prose: string, entry: Entry): Entry {
  if (entry.type !== 'integer' && entry.type !== 'number') return entry;

  const open = { ...entry, min: undefined, max: undefined };
  return named(open, prose).every((number) => isWithin(Number(number), entry)) ? entry : open;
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
  const marked = markedAmong(entries);
  const pieces = piecesOf(entries, prose);
  const sure = entries.map((it, at) => (mayHoldSecret(it, marked, pieces) ? undefined : first[at]));
  const unread = entries.filter((_, at) => prose === '' || sure[at] === undefined);

  function read(text: string, cut: boolean): Readings | undefined {
    const readings = new Map(entries.map((entry, at) => [entry, first[at]]));
    const inJson = readValues(unread, text, cut);
    // A server may ignore the schema, and its model then use the tags or labels.
    const inMarks = readFree(entries, text, cut);

    for (const [at, entry] of unread.entries()) {
      // Speech that was only doubted stands if its model gives no other.
      const otherwise = (marked.includes(entry) ? inMarks : first)[entries.indexOf(entry)];
      readings.set(entry, inJson[at] === undefined ? (otherwise ?? undefined) : inJson[at]);
    }
    const areClean = unread.every((entry) => isClean(entry, readings, marked, pieces));
    return areClean ? lastly(entries, [...readings.values()]) : undefined;
  }

  const keepsProse = prose !== '';
  const hasAnswered = keepsProse && !isRefusal(prose);
  const restates = hasAnswered && !breaksBounds(entries, first, prose, wasCut);
  const asked = restates ? unread.map((entry) => openTo(prose, entry)) : unread;
  const told = restates ? restatement(asked, entries) : reminder(jsonInstruction(asked));
  const partial = heardAnyway(entries, sure);
  return { keepsProse, restates, partial, schema: schemaOf(asked), reminder: told, read };
}

export function askingForProse(entries: Entry[], restates: boolean): Asking {
  const asking = askingTwice(entries, readFree, freeInstruction(entries));
  return restates ? { ...asking, again: (prose, cut) => restating(entries, prose, cut) } : asking;
}
