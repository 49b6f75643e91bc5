import type { Part } from '../../../analysis/combine.js';
import { adjustedP, type Field, type Read, type Result } from '../../../analysis/fields.js';
import { tableSection } from '../../../analysis/table.js';
import { caveatsOf, type Wording } from '../../../analysis/verdicts.js';
import { fewOf } from '../../../analysis/wording.js';
import type { Claim, VerdictOf } from '../../../core/study/claim.js';
import type { Row } from '../../../core/values/table.js';
import type { Reader, Readers } from './readers.js';
import { TABLES, type Outline } from './tables.js';

const TEXT = /^(domain|severity|state|exchange|stage|control|mode|policy|outcome|signal|measure)$/;
const INTEGER = /^(n|fixed|broken|kept_right|kept_wrong|events|adopted)$/;
const LAMBDAS = { lambda_1: 'λ1', lambda_2: 'λ2', lambda_3: 'λ3' };
const HEADERS = {
  ...LAMBDAS,
  interval: '95% CI',
  accuracy_before: 'Before',
  accuracy_after: 'After',
};

/** A row of a table. With a claim it gets an adjusted p, and with a wording too, a sentence. */
export interface Entry {
  reader: Reader;
  row: Row;
  claim?: Claim | undefined;
  wording?: ((verdictOf: VerdictOf) => Wording) | undefined;
}

function fieldFor(column: string): Field<Result> {
  if (column === 'p_adjusted') return adjustedP;
  if (column === 'verdict') {
    const adviceOn: Read<Result> = ({ claim, labels }, of) =>
      claim && (of(claim).holds ? labels.verdict : of(claim).verdict);
    return ['text', adviceOn];
  }

  if (TEXT.test(column)) return 'text';
  if (INTEGER.test(column)) return 'integer';
  return column === 'review' ? 'boolean' : 'number';
}

/** One of the study's tables, with the claims and sentences of its rows. */
export function table(
  { columns }: Readers,
  name: keyof typeof TABLES,
  entries: Entry[],
  warnings: string[] = [],
): Part {
  const { title, caption, columns: listed, main, most = 4 }: Outline = TABLES[name];
  const [split = ''] = listed.split(' ');
  const names = listed.split(' ').flatMap((it) => (it === '…' ? Object.keys(columns) : it || []));
  const results = entries.map((it) => ({ ...it, labels: { ...it.reader.labels, ...it.row } }));

  const shown = entries.flatMap(({ claim, reader }) => (claim && reader.main ? claim : []));
  const thin = shown.flatMap((it) => (it.obstacle ? `On ${it.name}: ${it.obstacle}.` : []));

  return tableSection(results, {
    name,
    title,
    caption,
    warnings: fewOf([...warnings, ...caveatsOf(shown), ...thin]),
    headers: HEADERS,
    main: main.split(' '),
    isMain: ({ reader }) => reader.main || reader.gated,
    sortBy: ({ row }) => row[split] ?? '',
    wording: (it, verdictOf) => it.wording?.(verdictOf),
    brevity: { about: name === 'impact' ? 'the judge, by domain' : title.toLowerCase(), most },
    fields: Object.fromEntries(names.map((it) => [it, columns[it] ?? fieldFor(it)])),
  });
}
