import { randomFrom } from '../../../core/values/random.js';
import { evaluate } from '../../../studies/protocol/language/evaluate.js';
import { metered, MOST_STEPS } from '../../../studies/protocol/language/meter.js';
import { parseExpression, parseTemplate } from '../../../studies/protocol/language/parse.js';
import { render } from '../../../studies/protocol/language/render.js';
import { Missing } from '../../../studies/protocol/language/value.js';
import { at } from '../../../studies/protocol/refusal.js';
import { fromData, plain } from '../../../studies/protocol/stored-value.js';

function scopeOf(names: object) {
  const values = new Map(Object.entries(names).map(([name, value]) => [name, fromData(value)]));
  const random = randomFrom('test');
  return {
    lookUp: (name) => (values.has(name) ? values.get(name) : new Missing(() => `no ${name}`)),
    random: () => random,
  };
}

// Most of the round's steps are spent already, so that tests of that limit are quick.
const limited = (work) => at([], () => metered({ steps: MOST_STEPS - 500_000 }, work));

export const valueOf = (source: string, names = {}) =>
  limited(() => plain(evaluate(parseExpression(source), scopeOf(names))));

export const rendered = (source: string, names = {}) =>
  limited(() => render(parseTemplate(source), scopeOf(names)));
