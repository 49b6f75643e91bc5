// How people write numbers, truth and its lack. Data files, `--set` and protocols all go by this.

export type DecimalMark = '.' | ',';

/** Not `007`, and not an identifier that is too long to be held exactly. */
const PLAIN_NUMBER = /^[+-]?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][+-]?\d{1,3})?$/;

const GROUPED = {
  '.': /^[+-]?[1-9]\d{0,2}([,\s'’]\d{3})+(\.\d+)?$/,
  ',': /^[+-]?[1-9]\d{0,2}([.\s'’]\d{3})+(,\d+)?$/,
};
const FULL_WIDTH = /[\uFF0B-\uFF19]/g;

/** The number that a text spells. Without a decimal mark it must be plain, since 41,500 has two meanings. */
export function numberIn(written: string, decimal?: DecimalMark): number | undefined {
  let text = written
    .trim()
    .replace(FULL_WIDTH, (sign) => sign.normalize('NFKC'))
    .replace('−', '-');

  if (decimal && GROUPED[decimal].test(text)) {
    text = text.replace(/[^-\d]/g, (sign) => (sign === decimal ? sign : ''));
  }
  if (decimal === ',') {
    if (text.includes('.')) return undefined;
    text = text.replace(',', '.');
  }
  const number = Number(text) + 0;
  return PLAIN_NUMBER.test(text) && Number.isFinite(number) ? number : undefined;
}

/** Whether it spells a number in some country's way, or in an accountant's. */
export function looksLikeNumber(text: string): boolean {
  const unsigned = text.trim().replace(/^\((.*)\)$|^(.*)-$/, '$1$2');
  return (numberIn(unsigned, '.') ?? numberIn(unsigned, ',')) !== undefined;
}

/** Digits that a number would not keep: 02134, 0x1F, or more than a double holds. */
export function isCode(text: string): boolean {
  return /^[+-]?0[\dxo][\da-f]*$/i.test(text) || (/^[+-]?\d+$/.test(text) && !isSafe(text));
}

const isSafe = (digits: string): boolean => Number.isSafeInteger(Number(digits));

/** True or false, in any case. */
export function booleanIn(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  return word === 'true' || word === 'false' ? word === 'true' : undefined;
}

/** As `booleanIn`, and also the words that stand for them only where a switch is known to be meant. */
export function switchIn(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  if (['yes', 'y', 'on'].includes(word)) return true;
  return ['no', 'n', 'off'].includes(word) ? false : booleanIn(word);
}

/** R and Postgres write false so, though it may as well be an option's letter. */
export function mayBeFalse(text: string): boolean {
  return text.trim().toLowerCase() === 'f';
}

/** What R, pandas, SQL and spreadsheets write for a missing value. */
export function marksGap(text: string): boolean {
  return /^(na|n\/a|#n\/a|<na>|nan|null|none)$/i.test(text.trim());
}
