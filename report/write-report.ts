import { readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { replaceFiles } from '../adapters/files/replace-files.js';
import { writeTable } from '../adapters/files/write-table.js';
import { codeOf, InputError, messageOf } from '../core/input/errors.js';
import type { AnalysisTable } from '../core/views/analysis.js';
import { reportSchema, type Report } from '../core/views/report.js';
import { baselineNote } from './caveats.js';
import { latexOf } from './latex-table.js';
import { page, type DrawnFigure } from './page.js';
import { renderFigure } from './render-figure.js';

/** Lists what a report wrote, so that the next one removes those files and none of the user's. */
const MANIFEST = '.murmur-report';
const OWN_FILE = /^(figures\/\w+\.svg|tables\/\w+\.(csv|tex))$/;

/** Writes report.html, with figures/ and tables/ beside it, and returns its path. */
export async function writeReport(report: Report, dir: string): Promise<string> {
  const files = await filesOf(checked(report));

  try {
    const outdated = (await writtenBefore(dir)).filter((name) => !files.has(name));
    const inDir = ([name, content]: [string, string]): [string, string] => [
      join(dir, name),
      content,
    ];
    const manifest = (names: string[]): [string, string] => inDir([MANIFEST, names.join('\n')]);

    // The outdated files stay listed until they are gone.
    await replaceFiles([manifest([...files.keys(), ...outdated]), ...Array.from(files, inDir)]);
    for (const name of outdated) await rm(join(dir, name), { force: true });
    if (outdated.length > 0) await replaceFiles([manifest([...files.keys()])]);
  } catch (error) {
    const cure = 'choose a folder that you can write to with --out';
    throw new InputError(`cannot write the report to ${dir} (${messageOf(error)}); ${cure}`);
  }
  return resolve(dir, 'report.html');
}

/** Names become paths, and may come from a plugin. */
function checked(report: Report): Report {
  const [issue] = reportSchema.safeParse(report).error?.issues ?? [];
  if (!issue) return report;
  throw new Error(`${report.study.name} gave a bad ${issue.path.join('.')}: ${issue.message}`);
}

/** Everything is made before anything is written, so a failure leaves an earlier report whole. */
async function filesOf(report: Report): Promise<Map<string, string>> {
  const note = baselineNote(report);
  const files = new Map<string, string>();
  const figures: DrawnFigure[] = [];

  function add(name: string, content: string): void {
    if (files.has(name)) throw new Error(`${report.study.name} has two results named ${name}`);
    files.set(name, content);
  }

  for (const figure of report.figures) {
    const svg = await renderFigure(figure, note);
    figures.push({ ...figure, svg });
    add(`figures/${figure.name}.svg`, svg);
  }
  for (const table of report.tables) {
    add(`tables/${table.name}.csv`, await csvOf(table));
    add(`tables/${table.name}.tex`, latexOf(report, table));
  }
  return files.set('report.html', page(report, figures));
}

async function csvOf({ columns, rows }: AnalysisTable): Promise<string> {
  const out = new PassThrough();
  const writing = writeTable({ columns, pages: [rows] }, 'csv', out).then(() => out.end());
  const [csv] = await Promise.all([text(out), writing]);
  return csv;
}

async function writtenBefore(dir: string): Promise<string[]> {
  try {
    const names = (await readFile(join(dir, MANIFEST), 'utf8')).split('\n');
    return names.filter((name) => OWN_FILE.test(name));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}
