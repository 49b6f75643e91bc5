import { sort } from 'd3-array';
import { pick } from '../../../analysis/groups.js';
import { fewOf } from '../../../analysis/sections/evidence.js';
import { caveatsOf, stated, statedInBrief, type Wording } from '../../../analysis/verdicts.js';
import type { Claim, Draft, VerdictOf } from '../../../core/study/claim.js';
import type { ColumnType, Row } from '../../../core/values/table.js';
import type { Reader, Readers } from './readers.js';
import { TABLES, type Layout } from './tables.js';

const TEXT =
  /^(domain|severity|state|exchange|stage|control|verdict|mode|policy|outcome|signal|measure)$/;
const INTEGER = /^(n|fixed|broken|kept_right|kept_wrong|events|adopted)$/;
const LAMBDAS = { lambda_1: 'λ1', lambda_2: 'λ2', lambda_3: 'λ3' };
const HEADERS = {
  ...LAMBDAS,
  interval: '95% CI',
  accuracy_before: 'Before',
  accuracy_after: 'After',
};

/** A row of a table. With a claim it gets an adjusted p, and with a wording too, a sentence. */
export interface Result {
  reader: Reader;
  row: Row;
  claim?: Claim | undefined;
  wording?: ((verdictOf: VerdictOf) => Wording) | undefined;
  /** Replaces values of the row if the claim holds. */
  ifHolds?: Row;
}

function typeOf(column: string): ColumnType {
  if (TEXT.test(column)) return 'text';
  if (INTEGER.test(column)) return 'integer';
  return column === 'review' ? 'boolean' : 'number';
}

/** One of the study's tables, with the claims and sentences of its rows. */
export function section(
  readers: Readers,
  name: keyof typeof TABLES,
  results: Result[],
  warnings: string[] = [],
): Draft {
  const { title, caption, columns: listed, main, most = 4 }: Layout = TABLES[name];
  const names = listed
    .split(' ')
    .flatMap((it) => (it === '…' ? Object.keys(readers.columns) : it || []));
  const columns = Object.fromEntries(names.map((it) => [it, readers.columns[it] ?? typeOf(it)]));
  const [split = ''] = listed.split(' ');

  const shown = results.flatMap(({ claim, reader }) => (claim && reader.main ? claim : []));
  const thin = shown.flatMap((it) => (it.obstacle ? `On ${it.name}: ${it.obstacle}.` : []));
  const sorted = sort(results, ({ row }) => row[split] ?? '');
  const mainRows = sorted.flatMap(({ reader }, at) => (reader.main || reader.gated ? at : []));
  const table = { name, title, caption, columns, headers: HEADERS, main: main.split(' ') };
  const about = name === 'impact' ? 'the judge, by domain' : title.toLowerCase();
  const doubts = fewOf([...warnings, ...caveatsOf(shown), ...thin]);

  return {
    claims: results.flatMap(({ claim }) => claim ?? []),
    write(verdictOf) {
      const rows = sorted.map((result) => {
        const { holds, adjusted = null } = result.claim ? verdictOf(result.claim) : {};
        const row = { ...result.reader.labels, ...result.row, ...(holds && result.ifHolds) };
        return pick({ ...row, p_adjusted: adjusted }, names);
      });
      const sentences = results.flatMap(({ claim, wording }) => {
        if (!claim || !wording) return [];
        const verdict = verdictOf(claim);
        return { verdict, sentence: () => stated(verdict, wording(verdictOf)) };
      });

      return {
        findings: statedInBrief(sentences, { about, table: name, most }),
        tables: [{ ...table, warnings: doubts, rows, mainRows }],
      };
    },
  };
}
