import { isWithin, type FieldValue, type Wanted } from './wanted.js';

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));

/** A comma that parts no thousands may be a decimal mark or part a list, so "1,5" is no number. */
const NUMBER = /^[+-]?(?=\.?\d)(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const UNIT = /^[€£]| (?:token|point|coin|dollar)s?$/g;
/** The name after a point of a scale, as in "4: Agree" and "2 (Somewhat disagree)". */
const POINT_NAME =
  /(?<=^[+-]?(?:\d|10))(?:: ?\p{L}| [-–—=] \p{Lu}| \(\p{Lu})\p{L}+(?: \p{L}+){0,4}$/u;
const WRAPPING = /^[\s"'([_]+|(?<![\s"')\]_.!])[\s"')\]_.!]+$/g;
const LETTER = /^(?:option )?\(?([a-z])(?:[.:)]*(?: [-–—])? (.+))?$/;

/** Text without the Markdown and LaTeX that models wrap an answer in. */
export function plain(text: string): string {
  return text
    .replace(/\\(?:text|textbf|mathbf|mathrm)\{([^{}]{0,200})\}|\{(,)\}/g, '$1$2')
    .replace(
      /```(?:\w{1,12}(?=\s*[\n{]))?|\\[()[\]$]|[`$]|(?<![\d*])\*+|\*{1,3}(?![\d*])|^#+ /gm,
      '',
    )
    .replace(/[‘’“”]/g, "'")
    .replaceAll('−', '-')
    .replace(/[^\S\n]+/g, ' ');
}

const bare = (text: string): string => plain(text).replace(WRAPPING, '');

function lettersIn(words: string, { choices = [], options = [] }: Wanted): FieldValue[] {
  const [, letter, gloss] = LETTER.exec(words) ?? [];
  // A small number may be an option's text or its position.
  const isPosition = /^\d+$/.test(words) && Number(words) <= options.length;

  return choices.filter((choice, at) => {
    const option = bare(options[at] ?? '').toLowerCase();
    if (option === words) return !isPosition;
    return letter === String(choice).toLowerCase() && (!gloss || bare(gloss) === option);
  });
}

/** The allowed value that a text spells, if it holds nothing else. A number is never clamped. */
export function spelt(wanted: Wanted, text: unknown): FieldValue | undefined {
  const { type, choices = [] } = wanted;
  const exact = choices.find((choice) => choice === text);
  const written = bare(String(text ?? ''));
  if (exact !== undefined || written === '') return exact;

  const words = written.toLowerCase();
  if (type === 'boolean') return BOOLEANS.get(words);

  const digits = written.replace(UNIT, '').replace(POINT_NAME, '');
  // Adding 0 turns -0 into 0, as JSON would.
  const number = NUMBER.test(digits) ? Number(digits.replaceAll(',', '')) + 0 : NaN;
  if (type !== 'choice') {
    const isOfType = type === 'integer' ? Number.isSafeInteger : Number.isFinite;
    return isOfType(number) && isWithin(number, wanted) ? number : undefined;
  }

  const isMeant = (choice: FieldValue): boolean =>
    typeof choice === 'number' ? choice === number : bare(String(choice)).toLowerCase() === words;
  const [choice, rival] = wanted.options ? lettersIn(words, wanted) : choices.filter(isMeant);
  return rival === undefined ? choice : undefined;
}
