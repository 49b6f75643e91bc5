import { PassThrough } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { writeTable } from '../../adapters/files/write-table.js';
import { NotFoundError, suggest } from '../../core/input/errors.js';
import { latexOf } from '../../report/latex-table.js';
import { tableFrom } from '../client/pages.js';
import { ownApi } from './own-api.js';

type OfSweep = { Params: { sweep: string } };
type OfTable = { Params: { sweep: string; table: string } };

const hidden = { schema: { hide: true } };

/** A sweep's results in the forms that a browser cannot make of /v1 by itself. */
export function resultRoutes(app: FastifyInstance): void {
  app.get<OfSweep>('/dashboard/sweeps/:sweep/results', hidden, async (request) => {
    const report = await ownApi(request).report(request.params.sweep);
    // Vega is slow to load, and many servers never draw a figure.
    const { resultsOf } = await import('./results.js');
    return resultsOf(report);
  });

  app.get<OfTable>('/dashboard/sweeps/:sweep/tables/:table/csv', hidden, async (request, reply) => {
    const { sweep, table } = request.params;
    const rows = await tableFrom(sweep, (after) => ownApi(request).table(sweep, table, { after }));

    const out = new PassThrough();
    // A failure breaks the connection, so that a part is never saved as the whole.
    writeTable(rows, 'csv', out).then(
      () => out.end(),
      (error: Error) => out.destroy(error),
    );
    return reply.type('text/csv; charset=utf-8').send(out);
  });

  app.get<OfTable>('/dashboard/sweeps/:sweep/tables/:table/tex', hidden, async (request, reply) => {
    const { sweep, table: name } = request.params;
    const report = await ownApi(request).report(sweep);
    const table = report.tables.find((other) => other.name === name);
    if (!table) {
      const names = report.tables.map((other) => other.name);
      throw new NotFoundError(`the report has no table "${name}"; ${suggest(name, names)}`);
    }

    return reply.type('text/plain; charset=utf-8').send(latexOf(report, table));
  });
}
