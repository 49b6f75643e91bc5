import type { Readable } from 'node:stream';
import { z } from 'zod';
import type { MurmurEvent } from '../../core/events/event.js';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import type { LimitChanges } from '../../core/sweep/file.js';
import type { Row } from '../../core/values/table.js';
import { tablePageSchema } from '../../core/views/cells.js';
import { statusSchema, type Status } from '../../core/views/status.js';
import { operations } from '../api/operations.js';
import { followEvents } from './follow.js';
import type { Http } from './http.js';
import { ask, methodsOf, type Methods } from './methods.js';
import { everySweep, tableFrom } from './pages.js';
import { searchOf } from './search.js';
import { wholeArchive } from './whole-archive.js';

interface EventSelection {
  /** The `position` of the last event that you have. */
  after?: number | undefined;
  types?: string[] | undefined;
  /** Wait for more, until the sweep has ended. */
  follow?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** To check each value would take longer than all the rest of an export. */
const largePageSchema = tablePageSchema.extend({ rows: z.custom<Row[]>(Array.isArray) });

type Options = Record<string, unknown>;

/** The methods that take other arguments than their operation, read all its pages, or stream. */
function ownMethods(http: Http, plain: Methods) {
  return {
    resume: (sweep: string, limits?: LimitChanges) => plain.resume(sweep, { limits }),
    verify: (sweep: string, after?: string, code?: string) => plain.verify(sweep, { after, code }),
    rebuild: (sweep?: string) => plain.rebuild({ sweep }),
    republish: (sweep?: string) => plain.republish({ sweep }),
    statuses: () => everySweep((after) => plain.statuses({ after })),

    /** Several sweeps of one study are reported together, with `sweep` as an axis. */
    report(sweeps: string | string[], options?: Options, size?: EarlierSize) {
      const [first = '', ...others] = [sweeps].flat();
      return plain.report(first, { options, with: others, ...size });
    },

    /** `options` are the analysis's. `prompts` adds to `calls` what each was sent, and its agent's role. */
    table(sweep: string, table: string, options?: Options, adding?: { prompts?: boolean }) {
      const unchecked = { ...operations.table, output: largePageSchema };
      const query = { options, prompts: Boolean(adding?.prompts), limit: 10_000 };
      return tableFrom(sweep, (after) =>
        ask(http.json, unchecked, [sweep, table, { ...query, after }]),
      );
    },

    async *events(sweep: string, selection: EventSelection = {}): AsyncIterable<MurmurEvent> {
      const { after = 0, types = [], follow, signal } = selection;
      const type = types.join(',');
      if (follow) return yield* followEvents(http, sweep, { after, type }, signal);

      const { events } = methodsOf((path, request) => http.json(path, { ...request, signal }));
      for (let page = { after, more: true }; page.more;) {
        const next = await events(sweep, { after: page.after, type });
        yield* next.events;
        page = next;
      }
    },

    async archive(sweep: string): Promise<Readable> {
      const bytes = await http.stream(`/v1/sweeps/${encodeURIComponent(sweep)}/archive`, {});
      return wholeArchive(sweep, bytes);
    },

    async import(lines: () => Readable, name?: string): Promise<Status> {
      const headers = { 'content-type': 'application/x-ndjson' };
      const path = `/v1/imports${searchOf({ name })}`;
      return statusSchema.parse(await http.json(path, { method: 'POST', headers, body: lines }));
    },
  };
}
type OwnMethods = ReturnType<typeof ownMethods>;

/** The API's routes as methods. */
export type Api = Omit<Methods, keyof OwnMethods> & OwnMethods;

export function createApiClient(http: Http): Api {
  const plain = methodsOf(http.json);
  return { ...plain, ...ownMethods(http, plain) };
}
