import { controlsAmong } from '../../../analysis/controls.js';
import { digest } from '../../../core/values/hash.js';
import type { Params } from '../params.js';
import { templateOf } from '../prompts.js';
import { seatsOf } from '../seats.js';
import { standing, type Case } from './cases.js';
import type { Pairing } from './change.js';
import type { Reader } from './readers.js';

type Exchange = Params['exchange'];

const CONTROLS: Record<Exchange, Exclude<Exchange, 'misleading'>[]> = {
  reasoning: ['self', 'answer_only'],
  answer_only: ['self'],
  misleading: ['self', 'reasoning'],
  self: [],
};

/** A reader's final answers, and its judge's, against its initial ones. */
export function againstInitial(reader: Reader): Pairing[] {
  const base = { reader, control: 'initial', before: (entry: Case) => entry.initial } as const;
  const own: Pairing = { ...base, stage: reader.gated ? 'gated' : 'revised', after: standing };
  if (!reader.params.judge) return [own];
  return [own, { ...base, stage: 'judge', after: (entry) => entry.judge }];
}

/**
 * All that a revision under `exchange` depends on. A control is found by this and not by its cell,
 * so it needs no judge or monitor, and one that several cells share still counts once.
 */
function keysUnder({ params }: Reader, exchange: Exchange): (entry: Case) => string {
  const { shuffle, prompts } = params;
  const templates = [prompts.initial, prompts.reminder, templateOf(prompts, exchange)];

  const keys = seatsOf(params).map((seat, _, seats) => {
    const involved = exchange === 'self' ? [seat] : seats;
    const models = Object.fromEntries(involved.map(({ identity, model }) => [identity, model]));
    return digest([exchange, seat.identity, models, shuffle, templates], 16);
  });
  return ({ seat, initial }) => `${keys[seat.agent]} ${initial.unit.pair}`;
}

/** Revisions against those of the same initial answers under a control, and judges against revisions. */
export function againstControls(readers: Reader[]): Pairing[] {
  const ungated = readers.filter(({ gated }) => !gated);
  const keyed = ungated.flatMap((reader) => {
    const keyOf = keysUnder(reader, reader.params.exchange);
    return reader.cases.map((entry) => ({ key: keyOf(entry), of: reader, entry }));
  });
  const revisionOf = controlsAmong(keyed, ({ key }) => key);

  const pairings = ungated.flatMap((reader): Pairing[] => [
    ...CONTROLS[reader.params.exchange].map((control): Pairing => {
      const keyOf = keysUnder(reader, control);
      const before: Pairing['before'] = (entry) =>
        revisionOf(keyOf(entry), (it) => Number(it.of.labels.sweep !== reader.labels.sweep))?.entry
          .revised;
      const found = new Set(reader.cases.map(keyOf));
      const [sample] = reader.cases.flatMap((it) => revisionOf(keyOf(it), () => 0) ?? []);
      const orphans = keyed
        .filter(({ key, of }) => of === sample?.of && !found.has(key))
        .map(({ entry }) => entry);
      return { reader, stage: 'revised', control, before, after: standing, orphans };
    }),
    { reader, stage: 'judge', control: 'revised', before: standing, after: (entry) => entry.judge },
  ]);
  return pairings.filter((it) => it.reader.cases.some((c) => it.before(c) && it.after(c)));
}
