import { rollup } from 'd3-array';
import { z } from 'zod';

/** What is kept of a user's code with its sweep. Nothing is ever run from it. */
export const codeNoteSchema = z.object({
  source: z.string().describe("The user's own code that the episode can reach."),
  versions: z
    .record(z.string(), z.string())
    .describe('Of Python, and of the libraries that it imports.'),
  rehearsal: z.unknown().describe('What a rehearsal showed of its calls and measures.'),
});
export type CodeNote = z.infer<typeof codeNoteSchema>;

export function versionsIn(notes: CodeNote[]): Record<string, string> {
  const all = notes.flatMap(({ versions }) => Object.entries(versions));
  const joined = (same: typeof all): string => [...new Set(same.map(([, it]) => it))].join(' and ');
  return Object.fromEntries(rollup(all, joined, ([name]) => name));
}
