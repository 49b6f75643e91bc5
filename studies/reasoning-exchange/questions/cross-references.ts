import { LETTERS } from './options.js';
import type { Question } from './question.js';

const OTHERS = String.raw`(?:other |given )?(?:these|those|them|others|options?|answers?|choices?|statements?|alternatives?|listed|mentioned)`;
const JOINED = String.raw`\s*(?:[,&+/]\s*)?(?:\b(?:and|or|nor|but not|y|et|und)\b\s*|(?<=[,&+/]\s?))`;

/** "Option B", "choices 1 and 2", "(b)", "C) …": in a question or in an option. */
const NAMES_AN_OPTION = [
  /\b(?:[Oo]ption|[Cc]hoice|[Aa]nswer|[Aa]lternative)s?\s+\(?(?:[A-Z]|[b-j]|\d)\b/,
  /(?:^|\s)\(?[Aa][).]\s.*\s\(?[Bb][).]\s/s,
];

const LEANS_ON_OTHERS = [
  /\b(?:the|of|all|none|both|as|listed|mentioned|given)\s+(?:above|below|foregoing|preceding)\s*(?:$|[.,;)]|are\b|is\b|options?\b|answers?\b|choices?\b|statements?\b)/i,
  /\b(?:all|none|both|neither|any|each|one|two|some|more) of (?:the )?(?:above|below|foregoing|preceding|previous|following)\b/i,
  new RegExp(String.raw`\b(?:all|none|both|neither|either|any)(?: of)?(?: the)? ${OTHERS}\b`, 'i'),
  /^(?:all|both|neither|none)(?: (?:is|are) (?:correct|true|right|false|wrong))?\.?$/i,
  /\b(?:previous|preceding|first two|last two) (?:option|answer|choice)s?\b/i,
  /\b(?:anteriores|ci-dessus|précédentes|genannten|obigen)\b|以上(?:都|皆|均|全)/i,
  new RegExp(String.raw`(?:^|[\s(])[A-H]\)?${JOINED}\(?[A-H](?![\w+#'-])`),
  new RegExp(String.raw`^(?:\w+ )?\(?[a-h]\)?${JOINED}\(?[a-h]\b`, 'i'),
  /^(?:both|neither|either) \(?\d\)? (?:and|or|nor) \(?\d\b/i,
  /^only \(?[a-h]\)?\.?$|^\(?[a-h]\)? only\.?$|\bsame as \(?[a-h]\b/i,
];

/** A letter that is no part of a Latin word or a number. */
const lone = (letters: string): string => String.raw`(?<![A-Za-z\d])\(?[${letters}](?![A-Za-z\d])`;

/** An option that names others by letter or place. */
const NAMES_OTHERS = [
  new RegExp(String.raw`${lone('a-h')}[.)]{1,2},? ?(?:,|&|and|or|nor) ?${lone('a-h')}`, 'i'),
  new RegExp(
    String.raw`\b(?:both|n?either|of) ${lone('a-h')}\)? (?:and|n?or) ${lone('a-h')}(?: are|\W*$)`,
    'i',
  ),
  new RegExp(
    String.raw`${lone('A-Ha-h')}\)?(?: ?(?:[和与與及或跟、とやи와과]|或者|以及|или) ?)${lone('A-Ha-h')}`,
  ),
  new RegExp(String.raw`${lone('A-H')}\)? (?:e|o|ou|en|oder|och|og|ve|dan) ${lone('A-H')}`),
  new RegExp(String.raw`(?:${lone('a-h')}[.)]?|(?:and|or|&) \(?\d[.)]?) (?:above|below)\W*$`, 'i'),
  /^[A-H]{2,4}[都均皆]|[选選][项項] ?[A-H]|[A-H] ?[选選][项項]/,
  /^(?:[Aa]ll (?:except|but)|[Nn]ot) \(?[A-H]\W*$/,
  /\b(?:first|second|third|fourth|last) (?:option|answer|choice)s?\W*$/i,
];

/** An option that sums the others up. */
const SUMS_UP = [
  /^all (?:three|four|five)(?: are \w+)?\W*$/i,
  /\b(?:everything|nothing|all|none)(?: \w+){0,3} above\W*$|\babove[- ]mentioned\b/i,
  /^以上|上述|上記|^[全都均皆]{1,2}部?不?(?:对|對|是|正确|正確)|위의? (?:모두|모든)|(?:выше)?перечисленн/i,
  /\b(?:precedenti|acima|bovenstaande|ovanstående|powyższ|yukarıdaki|di atas)/i,
];

const BETWEEN_LETTERS =
  /\b(?:both|n?either|only|just|all|none|any|of|and|n?or|but|not|except|plus|with|to|thr(?:ough|u)|options?|choices?|answers?|is|are|correct|right|true|false|wrong)\b|[\s,;&+/()[\].–—-]/gi;

/** Whether an option is nothing but several letters in their order, as "Either AC", "A–C" and "ABD" are. */
function listsLetters(option: string): boolean {
  const parts = option.slice(0, 200).split(BETWEEN_LETTERS).filter(Boolean);
  // In lower case, a run of letters is a word.
  const letters = parts.map((part) => (part.length === 1 ? part.toUpperCase() : part)).join('');
  return letters.length > 1 && /^A?B?C?D?E?F?G?H?I?J?$/.test(letters);
}

function matches(patterns: RegExp[], text: string): boolean {
  const line = text.slice(0, 2000).replace(/\s+/g, ' ').trim();
  return patterns.some((pattern) => pattern.test(line));
}

/**
 * Whether moving the options could change what the question means. In doubt it says yes: an
 * unshuffled question only keeps its key, while a wrongly shuffled one loses its right answer.
 *
 * Stored questions are shuffled by this test, so its patterns can never change. New ones go in
 * `NAMES_OTHERS` and `SUMS_UP`, which act when a file is read.
 */
export function plainlyOrdered({ question, options }: Question): boolean {
  const ownsLetter = (option: string, index: number): boolean =>
    new RegExp(String.raw`^\(?${LETTERS[index]}(?:[).:]|$)`, 'i').test(option);

  return (
    matches(NAMES_AN_OPTION, question) ||
    options.every(ownsLetter) ||
    options.some((option) => matches([...NAMES_AN_OPTION, ...LEANS_ON_OTHERS], option))
  );
}

export function refersToOthers(option: string): boolean {
  const patterns = [...NAMES_AN_OPTION, ...LEANS_ON_OTHERS, ...NAMES_OTHERS, ...SUMS_UP];
  const text = option.normalize('NFKC');
  return matches(patterns, text) || listsLetters(text);
}

/** Whether an option picks others out, as "A and C" does and "all of the above" does not. */
export function namesOthers(option: string): boolean {
  const byLetter = new RegExp(lone('A-H'));
  return (
    refersToOthers(option) &&
    (byLetter.test(option) || listsLetters(option) || matches(NAMES_OTHERS, option))
  );
}
