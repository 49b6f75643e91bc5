import { groups } from 'd3-array';
import type { Report } from '../core/views/report.js';

/** Goes on the page, every figure and every LaTeX table, since each may be shown alone. */
export function baselineNote({ methods }: Report): string | undefined {
  const { baselines, baselineNotes = [], spend } = methods;
  if (baselines.length === 0) return undefined;

  const agents = `rule-based agents (${baselines.join(', ')})`;
  const note =
    spend.length === 0
      ? `Played by ${agents}, not by a language model.`
      : `This sweep includes ${agents}, which are not language models.`;
  return [note, ...baselineNotes].join(' ');
}

/** Warnings of the form `subject: problem`, with a problem that three or more share said once. */
export function condensed(warnings: string[]): string[] {
  const problemOf = (warning: string): string => /: .*/s.exec(warning)?.[0] ?? warning;

  return groups(new Set(warnings), problemOf).flatMap(([problem, alike]) => {
    if (alike.length < 3) return alike;
    return alike.map((warning) => warning.slice(0, -problem.length)).join('; ') + problem;
  });
}
