// Where valid YAML means something else than its author will have meant.
import { isPair, isScalar, visit, type Document, type Scalar } from 'yaml';
import { isCode, switchIn } from '../../core/values/spelling.js';
import { excerpt } from '../../core/values/text.js';

export interface Slip {
  offset: number;
  message: string;
}

/** An unquoted scalar, with the keys that lead to it. */
interface Bare {
  node: Scalar;
  source: string;
  keys: unknown[];
  isKey: boolean;
}

const MOST_SLIPS = 10;
const TEMPLATES: unknown[] = ['prompt', 'system'];

function slipsAt(document: Document, messageFor: (bare: Bare) => string | undefined): Slip[] {
  const slips: Slip[] = [];

  visit(document, {
    Scalar(key, node, path) {
      if (node.type !== 'PLAIN') return;

      const keys = path.flatMap((step) =>
        isPair(step) && isScalar(step.key) ? [step.key.value] : [],
      );
      const message = messageFor({ node, source: node.source ?? '', keys, isKey: key === 'key' });
      if (message) slips.push({ offset: node.range?.[0] ?? 0, message });
    },
  });
  return slips.slice(0, MOST_SLIPS);
}

/** Whether what follows a value on its line reads as more of that value, and not as a comment. */
function goesOn({ node, source, keys }: Bare, after: string): boolean {
  if (source === '') return /^ ?#[^\s#]/.test(after);
  if (typeof node.value !== 'string') return false;

  if (/^ #\d/.test(after)) return true;
  if (/^ #[^\s#]/.test(after)) return source.includes(' ');
  return after.startsWith(' # ') && TEMPLATES.includes(keys.at(-1)) && /[\p{L}\d]$/u.test(source);
}

/** Texts that end early, as `Player #2` does. */
export function cutTexts(document: Document, text: string): Slip[] {
  return slipsAt(document, (bare) => {
    const end = bare.node.range?.[1] ?? 0;
    const [after = ''] = text.slice(end, end + 40).split('\n');
    if (!goesOn(bare, after)) return undefined;

    return `YAML takes "${excerpt(after, 30)}" for a comment; put the whole text in quotes, or two spaces before a comment and one after its #`;
  });
}

/** Digits that YAML makes another number of, as it does of 02134. */
export function changedDigits(document: Document): Slip[] {
  return slipsAt(document, ({ node: { value }, source }) =>
    typeof value === 'number' && isCode(source)
      ? `YAML reads ${source} as the number ${value}; put it in quotes to keep it as typed, or write that number`
      : undefined,
  );
}

/** Parameters that are a bare yes or no, which older YAML took for booleans. */
export function bareSwitches(document: Document): Slip[] {
  return slipsAt(document, ({ node: { value }, keys: [section], isKey }) => {
    const isParameter = !isKey && (section === 'params' || section === 'grid');
    const meant = typeof value === 'string' && value.length > 1 ? switchIn(value) : undefined;
    if (!isParameter || meant === undefined) return undefined;

    return `${value} is text, and Python takes any text as true; write ${meant}, or put it in quotes`;
  });
}
