import { flatGroup, sum } from 'd3-array';
import type { Unit } from '../../core/study/unit.js';
import type { Part } from '../combine.js';
import { nameOf, pick } from '../groups.js';
import { FAULTS, healthWarnings, HIGHEST_SHARE, shareOf } from '../health.js';
import { tableSection } from '../table.js';
import { fewOf, percent } from '../wording.js';
import { besideAxes, type Evidence } from './evidence.js';

function toolErrorShare(uses: Unit['uses']): number | null {
  const calls = sum(uses, ({ toolCalls }) => toolCalls);
  return calls === 0 ? null : sum(uses, ({ toolErrors }) => toolErrors) / calls;
}

function toolWarnings(name: string, uses: Unit['uses']): string[] {
  const share = toolErrorShare(uses) ?? 0;
  return share > HIGHEST_SHARE
    ? [`${name}: of the tool calls, ${percent(share)} got an error.`]
    : [];
}

const warningsOn = (name: string, uses: Unit['uses']): string[] => [
  ...healthWarnings(name, uses),
  ...toolWarnings(name, uses),
];

/** What went wrong with the replies, by cell, model and purpose. */
export function health(evidence: Evidence): Part {
  const results = evidence.cells.flatMap((cell) => {
    const uses = evidence.unitsIn(cell).flatMap((unit) => unit.uses);
    const within =
      evidence.axes.length > 0 ? ` at ${nameOf(pick(cell.labels, evidence.axes))}` : '';

    return flatGroup(
      uses,
      (use) => use.model,
      (use) => use.purpose,
    ).map(([model, purpose, tallies]) => {
      const warnings = warningsOn(`${model} (${purpose})${within}`, tallies);
      return { labels: cell.labels, model, purpose, tallies, warnings };
    });
  });

  const warnings = flatGroup(
    results,
    ({ model }) => model,
    ({ purpose }) => purpose,
  ).flatMap(([model, purpose, own]) => {
    const tallies = own.flatMap((it) => it.tallies);
    const overall = warningsOn(`${model} (${purpose})`, tallies);
    const single = own.flatMap((it) => it.warnings);
    return single.length > 2 && overall.length > 0 ? overall : single;
  });

  const hasTools = results.some(({ tallies }) => toolErrorShare(tallies) !== null);
  const table = tableSection(results, {
    name: 'health',
    title: 'What went wrong with the replies',
    caption:
      'Shares of the questions put: asked again after an unreadable reply, cut at the token cap, refused by the server or in prose, ' +
      'and left without a readable reply. One question can count under several. Rule-based agents are asked nothing. ' +
      'Restated is no fault: the reply was in the prose that was asked for, and its model then gave the answer under a schema.' +
      (hasTools
        ? ' Each turn after a tool call is a question, and tool errors are a share of the tool calls.'
        : ''),
    warnings: fewOf(results.flatMap((it) => it.warnings)),
    headers: { model: 'Model asked' },
    fields: besideAxes(evidence, results, 0, {
      model: ['text', ({ model }) => model],
      purpose: ['text', ({ purpose }) => purpose],
      questions: ['integer', ({ tallies }) => sum(tallies, ({ questions }) => questions)],
      ...Object.fromEntries(FAULTS.map((fault) => [fault, (it) => shareOf(fault, it.tallies)])),
      restated: ({ tallies }) => shareOf('restated', tallies),
      ...(hasTools && {
        tool_calls: ['integer', ({ tallies }) => sum(tallies, ({ toolCalls }) => toolCalls)],
        tool_errors: ({ tallies }) => toolErrorShare(tallies),
      }),
    }),
  });
  return [table, { warnings: fewOf(warnings, 3) }];
}
