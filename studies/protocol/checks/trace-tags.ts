import { InputError } from '../../../core/input/errors.js';
import { withoutThinking } from '../../../core/replies/thinking.js';
import { FIRST_EDITION } from '../../../core/sweep/defaults.js';
import type { Program } from '../params.js';
import { stepsOf } from '../protocol.js';

/** A stored sweep may have such a tag, and its file still has to run. */
export function refuseTraceTags({ protocol, edition }: Program): void {
  const fields = stepsOf(protocol).flatMap((step) => (step.kind === 'ask' ? step.fields : []));
  const problems = fields
    .filter(({ tag }) => tag && withoutThinking(`<${tag}>text</${tag}>`) === '')
    .map(({ tag, path }) => ({
      path: [...path, 'tag'],
      message: `<${tag}> marks a model's reasoning trace, which is taken out before a reply is read; use another tag, such as notes, here and in the prompt`,
    }));
  if (edition > FIRST_EDITION && problems.length > 0) throw new InputError(problems);
}
