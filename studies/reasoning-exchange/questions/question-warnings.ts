import { groups } from 'd3-array';
import { warningAbout } from '../../../core/items/duplicates.js';
import { canonical } from '../../../core/values/hash.js';
import { namesOthers, plainlyOrdered, refersToOthers } from './cross-references.js';
import type { Question } from './question.js';

/** What copies of a question share, whatever their ids, domains and orders of options. */
export function questionKey({ question, options }: Question): string[] {
  return [question.toLowerCase(), ...options.toSorted()];
}

function repeatsOption({ options }: Question): boolean {
  return new Set(options).size < options.length;
}

function lostItsOrder({ options, $derived }: Question): boolean {
  const reordered = $derived?.pinned?.some((option, at) => option !== at);
  const loose = reordered || ($derived?.pinned ?? options).length < options.length;
  return loose && options.some(namesOthers);
}

/** A stored question keeps the prompts that it was stored with. */
function isMisplaced(item: Question): boolean {
  if (item.$derived?.pinned || !item.options.some(refersToOthers)) return false;
  return !plainlyOrdered(item) || /\babove\b/i.test(item.options[0] ?? '');
}

export function questionWarnings(items: Question[]): string[] {
  const repeating = items.filter(repeatsOption);
  const conflicting = groups(items, (item) => canonical(questionKey(item)))
    .map(([, copies]) => copies)
    .filter((copies) => new Set(copies.map(({ options, answer }) => options[answer])).size > 1);

  return [
    ...warningAbout(
      repeating.filter((item) => item.$derived?.counts_as),
      'a duplicate option',
      'Its copies count as one option, so there are fewer to choose from.',
    ),
    ...warningAbout(
      repeating.filter((item) => !item.$derived?.counts_as),
      'a duplicate option',
      'As this sweep stored them, a copy of the right answer counts as wrong. A new sweep counts it as right.',
    ),
    ...warningAbout(
      conflicting.flat(),
      'a duplicate with another right answer',
      'Correct the answers that are wrong.',
    ),
    ...warningAbout(
      items.filter(lostItsOrder),
      'an option that seems to name others by letter',
      'The file puts the right answer first, so the letters mean nothing. Spell such options out.',
    ),
    ...warningAbout(
      items.filter(isMisplaced),
      'an option that refers to others',
      'It can be shown out of place, which changes what it means. Check the order in the data, and use a new sweep.',
    ),
  ];
}
