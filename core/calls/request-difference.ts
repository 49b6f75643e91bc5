import { canonical } from '../values/hash.js';
import { excerpt } from '../values/text.js';
import type { Request } from './call.js';
import { promptText } from './kinds.js';

const SHOWN = 50;
const LEAD = 20;

/** Those in which a request has its text. */
const TEXT_KEYS = ['messages', 'texts', 'tools', 'arguments'];

function wordingDifference(was: string, now: string): string {
  let at = 0;
  while (was[at] === now[at]) at++;

  const start = Math.max(0, at - LEAD, was.slice(0, at).lastIndexOf('\n') + 1);
  const [before, after] = [was, now].map((text) => excerpt(text.slice(start, start + 200), SHOWN));
  return `its prompt has "${after}" where it had "${before}"`;
}

/** The first thing in which a request differs from an earlier one, as a clause. */
export function requestDifference(was: Request, now: Request): string | undefined {
  const keys = [...new Set([...Object.keys(was), ...Object.keys(now)])];
  const [before, after] = [promptText(was), promptText(now)];
  const shown = (request: Request, key: string): string => canonical(Reflect.get(request, key));

  const setting = keys.find(
    (key) => !TEXT_KEYS.includes(key) && shown(was, key) !== shown(now, key),
  );
  // A schema follows from the prompt's fields, which say more.
  if (before !== after && (!setting || setting === 'schema'))
    return wordingDifference(before, after);
  if (!setting) return undefined;

  const [old, fresh] = [was, now].map((request) => excerpt(shown(request, setting), SHOWN));
  return `its ${setting} is ${fresh}, and was ${old}`;
}
