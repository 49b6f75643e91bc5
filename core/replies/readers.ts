import { readValues } from './read-values.js';

/** `field` is the JSON key that was asked for, and `cut` says that the reply reached the token cap. */
type Asked = { field: string; cut?: boolean };
type Numeric = Asked & { min?: number; max?: number };
type Among<Choice> = Asked & { choices: readonly Choice[] };
type Lettered = Asked & { options: readonly string[] };

/** With or without decimals. One outside the range is unread, and never clamped. */
export function readNumber(text: string, asked: Numeric): number | undefined {
  const [value] = readValues([{ ...asked, name: asked.field, type: 'number' }], text, asked.cut);
  return typeof value === 'number' ? value : undefined;
}

/** A whole number. One outside the range is unread, and never clamped. */
export function readInteger(text: string, asked: Numeric): number | undefined {
  const [value] = readValues([{ ...asked, name: asked.field, type: 'integer' }], text, asked.cut);
  return typeof value === 'number' ? value : undefined;
}

/** One of `choices`, in any case. */
export function readChoice<C extends string>(text: string, asked: Among<C>): C | undefined {
  const [value] = readValues([{ ...asked, name: asked.field, type: 'choice' }], text, asked.cut);
  return asked.choices.find((choice) => choice === value);
}

/** The letter of one of the option texts, from A. */
export function readLetter(text: string, asked: Lettered): string | undefined {
  const choices = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].slice(0, asked.options.length);
  return readChoice(text, { ...asked, choices });
}
