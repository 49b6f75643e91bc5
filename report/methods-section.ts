import { stringify } from 'yaml';
import { totalsOf } from '../core/calls/spend.js';
import { looksText, roundedP, stopText } from '../core/sweep/looks.js';
import { primaryText } from '../core/sweep/primary-text.js';
import type { Look } from '../core/sweep/stop.js';
import { isRecord } from '../core/values/is-record.js';
import { counted } from '../core/values/text.js';
import type { History, Report } from '../core/views/report.js';
import { htmlTable } from './html-table.js';
import { html, type Html } from './html.js';

type Methods = Report['methods'];
type Names = (string | null)[];
type Definition = [term: string, meaning: string | Html];

/** A value longer than this, such as a network or a list of personas, is folded away. */
const LONG_VALUE = 160;

const STOPPING = html`<p>
  The looks share a two-sided 5% by Lan and DeMets’s O’Brien–Fleming spending over the planned
  seeds, at the levels above, with no early look held to a level below the least p of its sign
  flips. The sweep ends at the first look that every primary test passes with the verdict effect,
  and never for futility. The p of each look taken, above, is the largest among those tests, before
  allowing for the looks. A primary test’s p, and every adjusted p, is stagewise if it passes the
  last look taken, and a repeated p if not. A primary test’s interval is the repeated confidence
  interval at that look.
</p>`;

/** What a paper's methods section needs. */
export function methodsSection({ study, methods }: Report): Html {
  const { prompts: templates = [], ...params } = methods.params;
  const { history, tests, names } = methods;
  const { total, analysed, failed } = methods.episodes;
  const software = Object.entries(methods.versions).map((entry) => entry.join(' '));
  const options = Object.entries(methods.options).map(([key, value]) => `${key} = ${spell(value)}`);

  return html`
    <h3>Design</h3>
    ${definitions([
      ['Study', `${study.name}, version ${study.version}`],
      ...(study.paper ? [['The paper', study.paper] satisfies Definition] : []),
      ['Cells', number(methods.cells)],
      ['Items', methods.items > 0 ? number(methods.items) : 'none'],
      ['Seeds', `${runsOf(methods.seeds)} (${counted(methods.seeds.length, 'seed')})`],
      ['Episodes', `${number(analysed)} analysed of ${number(total)}; ${number(failed)} failed`],
      ...history.flatMap((it) => historyOf(it, history.length > 1)),
      ['Invalid replies', invalidReplies(methods)],
      ['Analysis options', options.join('; ') || 'the defaults'],
      ['Software', software.join(', ')],
    ])}
    ${statistics(tests)} ${history.length === 1 && history[0]?.stop && STOPPING}
    <h3>Parameters</h3>
    ${definitions(Object.entries(params).map(([name, values]) => [name, parameter(values, names[name])]))}
    <h3>Models, tokens and cost</h3>
    ${models(methods)} ${methods.code.length > 0 && html`<h3>Code</h3>`}
    ${methods.code.map((source) => folded('The Python that was played', source))}
    <h3>Prompts</h3>
    ${prompts(methods.prompts, templates, names.prompts)}
  `;
}

function lookText({ seeds, p, decision }: Look): string {
  const outcome = { continue: 'went on', settled: 'settled', unsettled: 'not settled' }[decision];
  return `${counted(seeds, 'seed')}: ${p === null ? 'no test' : `p = ${roundedP(p)}`}, ${outcome}`;
}

function historyOf(
  { sweep, dates, primary, stop, foreseen, reuse, files, additions }: History,
  joined: boolean,
): Definition[] {
  const minute = (time: string): string => time.slice(0, 16).replace('T', ' ');
  const added = additions.map(({ time, seeds, cells, items }) => {
    const parts = [
      seeds.length > 0 && `${seeds.length > 1 ? 'seeds' : 'seed'} ${runsOf(seeds)}`,
      cells > 0 && counted(cells, 'cell'),
      items > 0 && counted(items, 'item'),
    ];
    return `${parts.filter(Boolean).join(', ')} on ${minute(time)} UTC`;
  });
  const named =
    primary &&
    `${primaryText(primary)}, stored before this sweep’s first call${foreseen.length > 0 ? `, but after some of its results were in ${foreseen.map((it) => it.sweep).join(', ')}` : ''}`;

  const entries = {
    Run: dates ? `${minute(dates.first)} to ${minute(dates.last)} UTC` : 'not yet',
    'Item file': files.map(({ name, digest }) => `${name} (digest ${digest})`).join(', '),
    'Primary test': joined ? '' : (named ?? 'none was named in advance'),
    'Planned looks': stop
      ? `${looksText(stop)}, stored with the primary test. ${stopText(stop)}`
      : '',
    'Looks taken': stop?.looks.map(lookText).join('; ') ?? '',
    'Copied replies':
      reuse.length > 0 ? `from ${reuse.join(', ')}, whose results may have been known already` : '',
    'Added after a first run':
      added.length > 0
        ? `${added.join('; ')}. “murmur report ${sweep} --extensions 0” reports the sweep as it was first run.`
        : '',
  };
  return Object.entries(entries)
    .filter(([, meaning]) => meaning !== '')
    .map(([term, meaning]) => [joined ? `${term} (${sweep})` : term, meaning]);
}

function statistics(tests: number): Html {
  return html`<h3>Statistics</h3>
    <p>
      Episodes are paired by item and seed, and clustered by item where there are items, else by
      seed. The findings are corrected together for the ${counted(tests, 'test')} that could have
      led to one, at a family-wise level of 5%: by Westfall and Young’s step-down over joint sign
      flips of the clusters, and by Holm’s bound for tests of another kind. A primary test is
      corrected only for its own rows. Intervals are not corrected. An effect is withheld unless it
      also survives with the episodes and replies that one arm lost in excess counted against it.
    </p>`;
}

function definitions(entries: Definition[]): Html {
  const items = entries.map(
    ([term, meaning]) =>
      html`<dt>${term}</dt>
        <dd>${meaning}</dd>`,
  );
  return html`<dl>${items}</dl>`;
}

function folded(summary: string, text: string): Html {
  // A parser drops the line break that opens a <pre>, so the text keeps its own.
  return html`<details>
    <summary>${summary}</summary>
    <pre>${`\n${text}`}</pre>
  </details>`;
}

function number(value: number): string {
  return value.toLocaleString('en-US');
}

function spell(value: unknown): string {
  if (value === null || value === undefined) return 'not set';
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return `[${value.map(spell).join(', ')}]`;
  if (!isRecord(value)) return String(value);

  const entries = Object.entries(value).map(([key, entry]) => `${key}: ${spell(entry)}`);
  return `{ ${entries.join(', ')} }`;
}

/** `1–12, 15`. */
function runsOf(seeds: number[]): string {
  const runs: { first: number; last: number }[] = [];

  for (const seed of seeds.toSorted((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.last === seed - 1) run.last = seed;
    else runs.push({ first: seed, last: seed });
  }
  return runs.map(({ first, last }) => (first === last ? first : `${first}–${last}`)).join(', ');
}

function parameter(values: unknown[], names: Names = []): Html {
  const shown = values.map((value, at) => {
    const text = [names[at], spell(value)].filter(Boolean).join(': ');
    if (text.length <= LONG_VALUE) return html`<code>${text}</code> `;
    return folded(
      `${text.slice(0, LONG_VALUE / 2)}…`,
      typeof value === 'string' ? value : stringify(value),
    );
  });
  return html`${shown}${values.length > 1 && html`<span class="note">(an axis)</span>`}`;
}

function invalidReplies({ questions, invalid }: Methods): string {
  if (questions === 0) return 'no question was put to a model in the analysed episodes';

  const share = number(Number(((100 * invalid) / questions).toPrecision(3)));
  return `${number(invalid)} of ${counted(questions, 'question')} (${share}%) had no readable reply, even when asked again`;
}

function bill(spend: Methods['spend']): string {
  const { calls, tokens, cost } = totalsOf(spend);
  const price = cost === null ? '' : `, at a cost of ${number(Number(cost.toPrecision(4)))}`;
  return `${counted(calls, 'call')} and ${counted(tokens, 'token')}${price}`;
}

function models({ spend, reused, baselines, sampling }: Methods): Html {
  const rules =
    baselines.length > 0 &&
    html`<p>Rule-based agents, which are programs and call no model: ${baselines.join(', ')}.</p>`;
  if (spend.length === 0)
    return html`${rules}
      <p>No model was called.</p>`;

  const table = htmlTable({
    title: 'Models',
    columns: {
      model: 'text',
      calls: 'integer',
      reused: 'integer',
      input_tokens: 'integer',
      ...(spend.some((row) => row.cached_tokens > 0) && { cached_tokens: 'integer' }),
      ...(spend.some((row) => row.cache_write_tokens > 0) && { cache_write_tokens: 'integer' }),
      output_tokens: 'integer',
      cost: 'number',
      digest_or_served_name: 'text',
    },
    rows: spend.map((row) => ({ ...row, digest_or_served_name: row.served })),
  });
  const whole = [...spend, ...reused];
  const parts =
    reused.length > 0 &&
    ` Of these, ${bill(reused)}, were paid for by other sweeps, whose replies were reused. The table has the rest.`;
  const gaps = whole.flatMap(({ model, unmetered, cost }) => [
    cost === null && ` ${model} has no configured price.`,
    unmetered > 0 && ` ${model} gave no token counts for ${counted(unmetered, 'call')}.`,
  ]);

  return html`${table}
    <p>
      In all, ${bill(whole)}.${parts} A call that episodes share counts once.${[...new Set(gaps)]}
    </p>
    ${sampling.map((note) => html`<p>${note}</p>`)} ${rules}`;
}

function prompts(sent: Methods['prompts'], variants: unknown[], names: Names = []): Html {
  const records = variants.filter(isRecord);
  const templates = [...new Set(records.flatMap(Object.keys))].flatMap((name) => {
    const texts = [...new Set(records.map((variant) => spell(variant[name])))];
    return texts.map((text, index) => {
      const using = names.filter((it, at) => it !== null && spell(records[at]?.[name]) === text);
      const variant = using.join('; ') || `variant ${index + 1}`;
      return folded(`Template: ${name}${texts.length > 1 ? `, ${variant}` : ''}`, text);
    });
  });

  return html`
    ${sent.length === 0 && html`<p>No prompt was sent.</p>`}
    ${sent.map(({ purpose, where, text }) => folded(`Exactly as sent: ${purpose}${where ? ` (${where})` : ''}`, text))}
    ${templates}
  `;
}
