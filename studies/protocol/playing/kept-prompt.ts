import { jsonBytes } from '../../../core/values/json-size.js';
import { bytesText, storable } from '../../../core/values/text.js';
import { LimitFault } from '../language/fault.js';
import { asString, type Value } from '../language/value.js';
import { LARGEST_PROMPT_BYTES } from '../limits.js';

/** JSON writes a control character in six bytes, and any other UTF-16 unit in up to three. */
const MOST_BYTES_PER_UNIT = 6;

/** Throws unless an event can hold this prompt, which would otherwise show only once it is paid for. */
export function checkPromptBytes(prompt: string): void {
  if (MOST_BYTES_PER_UNIT * prompt.length <= LARGEST_PROMPT_BYTES) return;

  const bytes = jsonBytes([prompt]);
  if (bytes <= LARGEST_PROMPT_BYTES) return;

  throw new LimitFault(
    `the prompt takes ${bytesText(bytes)}, and may take ${bytesText(LARGEST_PROMPT_BYTES)}; shorten it, or keep only the last part of what grows, as in history[-20:]`,
  );
}

export function asSystemPrompt(value: Value): string {
  const prompt = storable(asString(value));
  checkPromptBytes(prompt);
  return prompt;
}
