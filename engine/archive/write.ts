import { createHash } from 'node:crypto';
import { sum } from 'd3-array';
import { commitsAfter } from '../../adapters/postgres/commits.js';
import { allPassages } from '../../adapters/postgres/passages.js';
import { allReplies } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { SWEEP_SUBJECT, type Commit } from '../../core/events/event.js';
import { InputError } from '../../core/input/errors.js';
import { pack } from '../../core/values/pack.js';
import { bytesText } from '../../core/values/text.js';
import type { Context } from '../context.js';
import { scoresOf } from '../scores/stored.js';
import { ARCHIVE_VERSION, MAX_UNPACKED_BYTES } from './format.js';

/** Such a round mostly repeats what its agents heard, too far apart for gzip to see. */
const PACKED_FROM_CHARACTERS = 2 ** 20;

function commitLine({ subject, seq, time, facts }: Commit): string {
  const json = JSON.stringify({ record: 'commit', subject, seq, time, facts });
  if (json.length < PACKED_FROM_CHARACTERS || subject === SWEEP_SUBJECT) return json;

  if (Buffer.byteLength(json) > MAX_UNPACKED_BYTES) {
    throw new Error(
      `a round of episode ${subject} takes more than ${bytesText(MAX_UNPACKED_BYTES)}, which no import would accept; back up the database instead`,
    );
  }
  return JSON.stringify({ record: 'packed', brotli: pack(Buffer.from(json)).toString('base64') });
}

/** A whole sweep as text, up to the position that it had reached; it may be running meanwhile. */
async function* linesOf(
  { db }: Context,
  sweep: SweepRow,
  scores: string[],
): AsyncGenerator<string> {
  const checksum = createHash('sha256');
  const summed = (texts: string[]): string => {
    const text = texts.map((line) => `${line}\n`).join('');
    checksum.update(text);
    return text;
  };
  const lines = (records: object[]): string =>
    summed(records.map((record) => JSON.stringify(record)));

  const { name, study, version } = sweep;
  yield lines([
    { murmur_archive: ARCHIVE_VERSION, name, study, version, ...(scores.length > 0 && { scores }) },
  ]);

  for await (const replies of allReplies(db, sweep.id)) {
    yield lines(replies.map((reply) => ({ record: 'reply', ...reply })));
  }

  // After the replies, since a passage is stored before any that quotes it.
  for await (const passages of allPassages(db, sweep.id)) {
    yield lines(passages.map((passage) => ({ record: 'passage', ...passage })));
  }

  for (let position = 0; position < sweep.position;) {
    const { rows: next } = await commitsAfter(db, sweep.id, position, 100);
    const commits = next.filter((commit) => commit.position <= sweep.position);
    const end = position + sum(commits, ({ facts }) => facts.length);
    if (commits.at(-1)?.position !== end)
      throw new Error(`its log lacks events after position ${position}`);

    yield summed(commits.map(commitLine));
    position = end;
  }

  yield `${JSON.stringify({ record: 'end', sha256: checksum.digest('hex') })}\n`;
}

/** A sweep and its scores. A score does not travel alone, or it could join another sweep of that name. */
export function archiveOf(context: Context, sweep: SweepRow): AsyncGenerator<string> {
  if (sweep.kind === 'score')
    throw new InputError(`a score is in the archive of its sweep; archive "${sweep.parent}"`);

  async function* lines(): AsyncGenerator<string> {
    const scores = await scoresOf(context.db, sweep);
    yield* linesOf(
      context,
      sweep,
      scores.map(({ name }) => name),
    );
    for (const score of scores) yield* linesOf(context, score.sweep, []);
  }
  return lines();
}
