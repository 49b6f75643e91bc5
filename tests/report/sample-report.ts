import { linesWithBands, pointsWithIntervals } from '../../analysis/charts/estimates.js';

export function tableOf(columns, rows, rest = {}) {
  return {
    name: 'trend',
    title: 'Trend',
    caption: 'By game.',
    warnings: [],
    columns,
    rows,
    ...rest,
  };
}

export function figureOf(spec, rest = {}) {
  return { name: 'welfare', title: 'Welfare', caption: 'Means.', warnings: [], spec, ...rest };
}

/** Both of the kit's charts, with `text` wherever a user's or a model's words can land. */
export function chartsWith(text) {
  const rows = [1, 2].map((x) => ({ x, value: x, low: 0, high: 3, panel: text, series: text }));
  const title = `By ${text}`;
  const titles = { value: title, series: title, x: title, category: title, reference: 0 };

  return [
    linesWithBands(rows, { ...titles, marks: [{ x: 1, label: title }] }),
    pointsWithIntervals(
      rows.map((row) => ({ ...row, category: text })),
      titles,
    ),
  ];
}

export function spendOf(rest = {}) {
  const counts = {
    calls: 1200,
    reused: 0,
    unmetered: 0,
    input_tokens: 9000,
    cached_tokens: 0,
    cache_write_tokens: 0,
    output_tokens: 500,
  };
  return { model: 'ollama/qwen', served: 'sha256:abc', cost: 0.25, ...counts, ...rest };
}

export function reportOf(rest = {}, methods = {}) {
  return {
    sweep: 'pilot',
    study: { name: 'network-games', title: 'Network games', version: 1 },
    findings: ['Welfare rises with links.'],
    sensitivity: [],
    warnings: [],
    tables: [tableOf({ game: 'text', r: 'number' }, [{ game: 'pgg', r: -0.5 }])],
    figures: [],
    methods: {
      params: { links: [0, 10], prompts: [{ turn: 'Round {{round}}.' }] },
      names: {},
      options: {},
      seeds: [1, 2, 3, 7],
      cells: 2,
      items: 0,
      episodes: { total: 8, analysed: 8, failed: 0 },
      questions: 1200,
      invalid: 30,
      spend: [spendOf()],
      reused: [],
      sampling: [],
      baselines: [],
      prompts: [{ purpose: 'act', text: 'Round 1.' }],
      history: [],
      tests: 1,
      code: [],
      versions: { murmur: '0.1.0' },
      ...methods,
    },
    ...rest,
  };
}
