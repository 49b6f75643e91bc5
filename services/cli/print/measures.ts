import { counted } from '../../../core/values/text.js';
import type { MeasuresAdded } from '../../../core/views/measures.js';
import { amount } from './text.js';

export function measuresText({ measures, finished }: MeasuresAdded): string {
  const lines = measures.map(({ name, outcome, episodes }) =>
    outcome === 'withdrawn'
      ? `${name}: withdrawn, since the column has no value.`
      : `${name}: ${outcome}, with a value for ${amount(episodes)} of ${counted(finished, 'finished episode')}.`,
  );
  return lines.join('\n');
}
