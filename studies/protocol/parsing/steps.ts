import { suggest } from '../../../core/input/errors.js';
import { isRecord } from '../../../core/values/is-record.js';
import { namesIn } from '../checks/references.js';
import type { AskStep, Field, MatchStep, Step } from '../protocol.js';
import { WORDS, type WrittenField, type WrittenStep } from './file.js';
import { checkName, placeOf, type Reader } from './formulas.js';

/** Each kind of step, with the keys that it takes beside `when`. */
const KEYS = {
  ask: ['prompt', 'reply', 'order', 'format', 'name', 'keep'],
  set: ['for'],
  match: ['steps', 'name'],
  repeat: ['steps', 'until'],
  record: [],
} satisfies Record<Step['kind'], string[]>;
const KINDS = ['ask', 'set', 'match', 'repeat', 'record'] as const;

type Own<S> = S extends unknown ? Omit<S, 'path' | 'place' | 'when' | 'reads'> : never;

function kindOf(written: WrittenStep, reader: Reader): Step['kind'] {
  const [kind, second] = KINDS.filter((key) => key in written);
  if (!kind) reader.refuse([], `this step does nothing; give it one of ${KINDS.join(', ')}`);
  if (second) {
    reader.refuse(
      [second],
      `a step cannot both ${kind} and ${second}; begin the second with a "-"`,
    );
  }

  const allowed: string[] = [kind, 'when', ...KEYS[kind]];
  const stray = Object.keys(written).find((key) => !allowed.includes(key));
  if (stray)
    reader.refuse([stray], `"${kind}" does not take it; it takes ${allowed.slice(1).join(', ')}`);
  return kind;
}

function whoOf(key: string, who: string, reader: Reader, inMatch: boolean): string {
  const known = ['all', ...reader.roles, ...(inMatch ? ['group'] : [])];
  if (known.includes(who)) return who;

  return reader.refuse(
    [key],
    who === 'group'
      ? 'there is a group only inside a match; move this step into its steps, or name all or a role'
      : `"${who}" is no role; ${suggest(who, known)} (to choose agents by a condition, add "when")`,
  );
}

function fieldOf(name: string, written: WrittenField, ask: WrittenStep, reader: Reader): Field {
  checkName(name, reader.path);
  const { type, tag, label } = written;
  const misfit = (key: keyof WrittenField, fits: boolean, message: string): void => {
    if (key in written && !fits) reader.refuse([key], message);
  };

  if (type === 'choice' && !('choices' in written)) {
    reader.refuse(['type'], 'a choice needs its choices; add choices: [first, second]');
  }
  misfit('choices', type === 'choice', 'only a choice has choices; write type: choice');
  misfit('label', !tag, 'a field is read by its tag or by its label; remove one');
  for (const key of ['min', 'max'] as const) {
    misfit(key, type !== 'choice' && type !== 'boolean', `a ${type} has no ${key}; remove it`);
  }
  for (const key of ['tag', 'label'] as const) {
    misfit(
      key,
      (ask.format ?? 'json') !== 'json',
      `a JSON reply has no ${key}s; add format: free to the ask`,
    );
  }

  const shown = reader.inside([], { isShown: true });
  return {
    name,
    path: reader.path,
    type,
    tag: tag?.replace(/^<|>$/g, ''),
    label,
    choices: shown.optional('choices', written.choices),
    min: shown.optional('min', written.min),
    max: shown.optional('max', written.max),
    per: shown.optional('per', written.per),
    otherwise: reader.optional('otherwise', written.otherwise),
    to: reader.value('to', written.to ?? 'nobody', [...WORDS.to, ...reader.roles]),
  };
}

function askOf(written: WrittenStep, reader: Reader, inMatch: boolean): Own<AskStep> {
  const who = whoOf('ask', written.ask ?? '', reader, inMatch);
  const each = reader.inside([], { hasAgent: true });
  const prompt = each.template('prompt', written.prompt);
  const fields = Object.entries(written.reply ?? {}).map(([name, field]) =>
    fieldOf(name, field, written, each.inside(['reply', name])),
  );

  const [first] = fields;
  if (!first)
    reader.refuse(['ask'], 'an ask needs a reply; add one, as in reply: { say: { type: text } }');
  if (/[#:]/.test(written.name ?? '')) reader.refuse(['name'], 'cannot hold # or :; remove them');

  return {
    kind: 'ask',
    who,
    name: written.name ?? first.name,
    prompt,
    fields,
    order: reader.value('order', written.order ?? 'together', WORDS.order),
    format: each.value('format', written.format ?? 'json', WORDS.format),
    keep: each.value('keep', written.keep ?? true),
  };
}

function howOf({ match }: WrittenStep, reader: Reader): MatchStep['how'] {
  if (!isRecord(match)) return { rule: reader.value('match', match, WORDS.match) };

  const keys = Object.keys(match).join();
  if (keys === 'size') return { size: reader.inside(['match']).value('size', match.size) };
  if (keys === 'by')
    return { by: reader.inside(['match'], { hasAgent: true }).value('by', match.by) };
  return reader.refuse(
    ['match'],
    `write ${WORDS.match.join(', ')}, { size: N } or { by: "EXPRESSION" }`,
  );
}

function ownPartsOf(written: WrittenStep, reader: Reader, inMatch: boolean): Own<Step> {
  const kind = kindOf(written, reader);
  if ((kind === 'match' || kind === 'repeat') && !written.steps?.length) {
    reader.refuse([kind], `a ${kind} needs steps; list them under "steps", level with "${kind}"`);
  }

  switch (kind) {
    case 'ask':
      return askOf(written, reader, inMatch);
    case 'set': {
      const who = written.for && whoOf('for', written.for, reader, inMatch);
      return {
        kind,
        who,
        values: reader.inside([], { hasAgent: !!who }).assignments(kind, written.set),
      };
    }
    case 'match':
      return { kind, name: written.name, how: howOf(written, reader), steps: [] };
    case 'repeat': {
      const times = reader.value(kind, written.repeat);
      return { kind, times, until: reader.optional('until', written.until), steps: [] };
    }
    case 'record':
      return { kind, values: reader.assignments(kind, written.record) };
  }
}

export function parseSteps(
  key: string,
  list: WrittenStep[] | undefined,
  outer: Reader,
  inMatch = false,
): Step[] {
  return (list ?? []).map((written, index) => {
    const reader = outer.inside([key, index], { inMatch });
    const start = reader.made.length;

    const own = ownPartsOf(written, reader, inMatch);
    const when = reader
      .inside([], { hasAgent: 'who' in own && !!own.who })
      .optional('when', written.when);
    const reads = namesIn(reader.made.slice(start), reader.roles);

    const step = { ...own, path: reader.path, place: placeOf(reader.path), when, reads };
    if (!('steps' in step)) return step;
    return {
      ...step,
      steps: parseSteps('steps', written.steps, reader, inMatch || step.kind === 'match'),
    };
  });
}
