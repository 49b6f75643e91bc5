import type { AnalysisTable } from '../core/views/analysis.js';

const WHOLE: Record<string, string> = {
  n: 'n',
  p: 'p',
  q: 'q',
  p_adjusted: 'Adjusted p',
  p_blocked: 'Permutation p',
  cliffs_delta: 'Cliff’s δ',
  kruskal_h: 'Kruskal H',
  reasked: 'Re-asked',
};

const WORDS: Record<string, string> = {
  sd: 'SD',
  sem: 'SEM',
  se: 'SE',
  auroc: 'AUROC',
  tost: 'TOST',
  mcnemar: 'McNemar',
  kappa: 'κ',
};

/** A column's name as a reader would write it, unless the table says how. */
export function headerOf({ headers = {} }: Pick<AnalysisTable, 'headers'>, name: string): string {
  const given = new Map(Object.entries({ ...WHOLE, ...headers })).get(name);
  if (given !== undefined) return given;

  const known = new Map(Object.entries(WORDS));
  const words = name
    .replace(/^param_/, '')
    .replace(/^([pq])_(.+)/, '$2_$1')
    .split('_');
  const text = words.map((word) => known.get(word) ?? word).join(' ');
  // A lone letter is a symbol, whose case matters.
  return text.replace(/^[a-z](?=\S)/, (letter) => letter.toUpperCase());
}
