import type { Study } from '../../core/study/study.js';
import { folded, spellingsOf } from '../../core/values/search-text.js';
import { quoted } from './database.js';
import { selected } from './metric-rows.js';

export interface TextSearch {
  study: Study;
  text: string;
}

/** Under the tables' collation `lower` knows only ASCII, so the text's other capitals are listed. */
function lowered(column: string, text: string, params: unknown[]): string {
  const capitals = [...new Set(text + text.toUpperCase())].filter(
    (letter) => letter > '\x7f' && folded(letter) !== letter,
  );
  if (capitals.length === 0) return `lower(${column})`;

  const [from, to] = [capitals.join(''), folded(capitals.join(''))];
  return `translate(lower(${column}), $${params.push(from)}, $${params.push(to)})`;
}

/** A text of episode `e` of sweep `s` that holds this one in any case, or null. Adds to `params`. */
export function firstHolding({ study, text }: TextSearch, params: unknown[]): string {
  const places = [...(study.texts ?? []), { table: 'calls', column: 'reply' }];

  const lookups = places.map(({ table, column }) => {
    const said = `t.${quoted(column)}`;
    const tests = spellingsOf(text).map(
      (spelling) => `strpos(${lowered(said, text, params)}, $${params.push(spelling)}) > 0`,
    );
    return `(select ${said} ${selected(study, { table }, params)} and (${tests.join(' or ')}) limit 1)`;
  });
  return `coalesce(${lookups.join(', ')})`;
}
