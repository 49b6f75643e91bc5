import { analyseStudy } from '../../../analysis/analyse-study.js';
import { rehearse, rehearsedData } from '../../../core/episode/rehearse.js';
import { reasoningExchange as study } from '../../../studies/reasoning-exchange/study.js';
import { embedding } from './scripts.js';

export const PAIR = ['test/weak', 'test/strong'];
export const MONITORED = { monitor: 'test/monitor', embedder: 'test/embedder' };

/** Rehearses a sweep. `asked` holds the distinct calls, as a model server would see them. */
export async function play({ cells, items, script, seeds = [1], embed = embedding }) {
  const asked = [];
  const played = await rehearse(study, {
    cells: cells.map((cell) => ({ models: PAIR, ...cell })),
    items,
    seeds,
    script(call) {
      asked.push(call);
      const { request } = call;
      if (request.kind === 'embed') return request.texts.map(embed);
      return script(request.model, request.messages, call.seed);
    },
  });
  const data = rehearsedData(study, played);

  /** A metric table, with each row's seed and the place of its cell in `cells`. */
  async function rows(table) {
    const found = [];
    for await (const { cell, seed, rows: tables } of data.episodes(table)) {
      found.push(...tables[table].map((row) => ({ cell: data.cells.indexOf(cell), seed, ...row })));
    }
    return found;
  }

  async function analyse(options = {}) {
    const analysis = await analyseStudy(study, data, { options });
    const table = (name) => analysis.tables.find((entry) => entry.name === name);
    const advice = analysis.findings.filter((finding) => / should | gains from /.test(finding));
    return {
      ...analysis,
      advice,
      table,
      rows: (name, where = {}) => having(table(name).rows, where),
    };
  }

  return { played, asked, rows, analyse };
}

export function having(rows, where) {
  return rows.filter((row) => Object.entries(where).every(([key, value]) => row[key] === value));
}

export function callsFor(calls, purpose) {
  return calls.filter(({ speaker }) => speaker.startsWith(`${purpose}/`));
}
