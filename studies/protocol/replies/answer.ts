import type { Message } from '../../../core/calls/call.js';
import type { Model } from '../../../core/calls/model.js';
import { markedIfCut } from '../../../core/replies/ending.js';
import { isWithin, type FieldValue } from '../../../core/replies/wanted.js';
import type { Question } from '../../../core/study/question.js';
import { entriesOf, lengthOf } from '../../../core/values/chain.js';
import { counted, storable } from '../../../core/values/text.js';
import { Fault, LimitFault } from '../language/fault.js';
import { allowText, spend } from '../language/meter.js';
import { textOf } from '../language/print.js';
import {
  asInteger,
  asNumber,
  asString,
  described,
  present,
  wrongKind,
  type Key,
  type Present,
  type Value,
} from '../language/value.js';
import { MOST_ENTRIES, MOST_PROMPTED } from '../limits.js';
import { WORDS } from '../parsing/file.js';
import { asWord, compute, labelsOf, within } from '../playing/compute.js';
import { checkPromptBytes } from '../playing/kept-prompt.js';
import type { Stage } from '../playing/stage.js';
import type { AskStep, Entry, Field, Formula, Readings } from '../protocol.js';
import { Refusal } from '../refusal.js';
import type { Agent } from '../state.js';
import { askingForJson, askingForProse } from './asking.js';
import { entriesFor, forKey } from './entry.js';
import { isLoneText, isRestated } from './restating.js';
import { jsonInstruction, wanted } from './wording.js';

/** One agent's answer to an ask. */
export interface Given {
  /** By field. An undefined one is missing. */
  values: (Value | undefined)[];
  valid: boolean;
  /** These are null where no model was asked. */
  prompt: string | null;
  reply: string | null;
  call: string | null;
}

const UNASKED = { valid: true, prompt: null, reply: null, call: null };
const STEPS_PER_EXCHANGE = 1 / 4;

/** A field's value from those of its entries. */
function joined(field: Field, entries: Entry[], valueOf: (entry: Entry) => Value): Value {
  const own = entries.filter((entry) => entry.field === field);
  if (field.per) return new Map(own.map((entry) => [entry.key ?? null, valueOf(entry)]));
  return own[0] ? valueOf(own[0]) : null;
}

function typed({ field: { type } }: Entry, value: Present): FieldValue {
  if (type === 'integer') return asInteger(value);
  if (type === 'number') return asNumber(value);
  if (type === 'text') return textOf(value);
  if (typeof value === 'boolean' || (type === 'choice' && typeof value !== 'object')) return value;
  throw wrongKind(type === 'choice' ? 'one of the choices' : 'true or false', value);
}

/** A script is held to the bounds, as a model is. An `otherwise` may lie outside, to mark a failure. */
function allowed(entry: Entry, value: Present): FieldValue {
  const reading = typed(entry, value);
  const size = typeof reading === 'string' ? [...reading].length : Number(reading);
  if (entry.field.type === 'choice' ? entry.choices.includes(reading) : isWithin(size, entry))
    return reading;
  throw new Fault(
    `gives ${described(value)}, but the field takes ${wanted(entry)}; change one of the two`,
  );
}

/** A field as a script or an `otherwise` gives it. `none` leaves it missing. */
function computed(
  formula: Formula,
  field: Field,
  entries: Entry[],
  me: Agent,
  stage: Stage,
  as: typeof typed,
): Value | undefined {
  return compute(formula, stage, me, (value) =>
    present(value) === null
      ? undefined
      : joined(field, entries, (entry) => as(entry, present(forKey(value, entry.key)))),
  );
}

function scripted(step: AskStep, entries: Entry[], me: Agent, stage: Stage): Given {
  const role = stage.program.protocol.roles.find(({ name }) => name === me.role);

  const values = step.fields.map((field) => {
    const formula = role?.script?.get(field.name);
    if (formula) return computed(formula, field, entries, me, stage, allowed);

    const cure = `add ${field.name} to its script (none keeps it silent), or ask only the other roles`;
    throw new Refusal(
      field.path,
      `the role ${me.role} is asked for it, but its script does not give it; ${cure}`,
    );
  });
  return { ...UNASKED, values };
}

function conversation(me: Agent, prompt: string): Message[] {
  const kept = entriesOf(me.exchanges, lengthOf(me.exchanges) - me.memory);
  spend(STEPS_PER_EXCHANGE * kept.length);

  const messages: Message[] = me.system ? [{ role: 'system', content: me.system }] : [];
  for (const exchange of kept) {
    // Some servers refuse an empty message.
    messages.push(
      { role: 'user', content: exchange.prompt },
      { role: 'assistant', content: exchange.reply || '(no reply)' },
    );
  }
  return [...messages, { role: 'user', content: prompt }];
}

function allowPrompt(prompt: string, { meter }: Stage): void {
  allowText(prompt.length);
  checkPromptBytes(prompt);
  meter.prompted = (meter.prompted ?? 0) + prompt.length;
  if (meter.prompted <= MOST_PROMPTED) return;

  throw new LimitFault(
    `the round's prompts have more than ${counted(MOST_PROMPTED, 'character')} together; use fewer agents or listeners, or keep only the last part of what grows, as in history[-20:]`,
  );
}

function questionOf(
  step: AskStep,
  entries: Entry[],
  me: Agent,
  stage: Stage,
): Omit<Question<Readings>, 'model' | 'purpose'> {
  const isFree =
    compute(step.format, stage, me, asWord(WORDS.format)) === 'free' || isLoneText(step);
  const written = step.prompt ? storable(compute(step.prompt, stage, me, asString)) : '';

  return within(step.prompt?.path ?? step.path, stage, me, () => {
    if (written.trim() === '')
      throw new Fault(
        'the model would get an empty prompt; write one, or skip the ask with "when"',
      );

    const prompt = isFree ? written : `${written}\n\n${jsonInstruction(entries)}`;
    allowPrompt(prompt, stage);
    return {
      agent: me.seat,
      place: [step.place, ...labelsOf(stage, me)],
      messages: conversation(me, prompt),
      ...(isFree
        ? askingForProse(entries, isRestated(step, stage.program))
        : askingForJson(entries)),
    };
  });
}

function checkEntries(entries: Entry[]): void {
  if (entries.length > MOST_ENTRIES) {
    throw new LimitFault(
      `asks for ${entries.length} values, and the limit is ${counted(MOST_ENTRIES, 'value')}`,
    );
  }
  // The readers take a key in any case.
  const seen = new Set<string>();
  const twice = entries.find(({ name }) => seen.size === seen.add(name.toLowerCase()).size);
  if (twice) throw new Fault(`asks for "${twice.name}" twice; rename a field`);
}

/** A field as it was read. What a reply does not give takes the field's `otherwise`, or is missing. */
function valueOf(
  field: Field,
  entries: Entry[],
  readings: Readings | undefined,
  me: Agent,
  stage: Stage,
): Value | undefined {
  const read = new Map<Entry, Value>(entries.map((entry, at) => [entry, readings?.[at] ?? null]));
  const own = entries.filter((entry) => entry.field === field);
  const lacking = own.filter((entry) => read.get(entry) === null);
  if (readings && lacking.length === 0)
    return joined(field, own, (entry) => read.get(entry) ?? null);

  const standIn = field.otherwise && computed(field.otherwise, field, lacking, me, stage, typed);
  if (lacking.length === own.length) return standIn;

  // Only some keys of a `per` are left out.
  const pairs = own.map((entry): [Key, Value] => {
    const key = entry.key ?? null;
    return [key, read.get(entry) ?? (standIn instanceof Map ? standIn.get(key) : null) ?? null];
  });
  return new Map(pairs.filter(([, value]) => value !== null));
}

/** Prepares an answer from the state as it is now. The function that it returns asks the model. */
export function answerer(
  step: AskStep,
  turn: string,
  me: Agent,
  stage: Stage,
): () => Promise<Given> {
  const entries = step.fields.flatMap((field) => entriesFor(field, me, stage));
  within([...step.path, 'reply'], stage, me, () => checkEntries(entries));

  const model: Model | null = me.model;
  if (!model || entries.length === 0) {
    const given = model
      ? { ...UNASKED, values: step.fields.map(() => new Map()) }
      : scripted(step, entries, me, stage);
    return async () => given;
  }

  // The engine plays `before` in its first round, where a purpose may be used once.
  const purpose = stage.round === 0 ? `before:${turn}` : turn;
  const question = { ...questionOf(step, entries, me, stage), model, purpose };

  return async () => {
    const { value, partial, text, cut, call } = await stage.consult(question, entries, me.role);
    const values = step.fields.map((field) => valueOf(field, entries, value ?? partial, me, stage));

    const prompt = question.messages.at(-1)?.content ?? null;
    return { values, valid: value !== null, prompt, reply: markedIfCut(text, cut), call };
  };
}
