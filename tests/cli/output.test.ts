import { jest } from '@jest/globals';
import { writeTable } from '../../adapters/files/write-table.js';
import { writeOut } from '../../services/cli/output.js';

const reply = '\u001B]0;title\u0007\u009B2J é';

async function exported(format: 'csv' | 'jsonl', isTTY: boolean) {
  const before = process.stdout.isTTY;
  let text = '';
  const write = jest.spyOn(process.stdout, 'write').mockImplementation((chunk, done) => {
    text += chunk;
    done?.();
    return true;
  });
  process.stdout.isTTY = isTTY;

  const table = { columns: { reply: 'text' }, pages: [[{ reply }]] };
  await writeOut(undefined, (out) => writeTable(table, format, out)).finally(() => {
    write.mockRestore();
    process.stdout.isTTY = before;
  });
  return text;
}

test("an export keeps a reply's control codes from a terminal, and gives them to a pipe", async () => {
  expect(await exported('csv', true)).toBe('reply\n"\uFFFD]0;title\uFFFD\uFFFD2J é"\n');
  expect(await exported('jsonl', true)).not.toMatch(/(?!\n)\p{Cc}/u);
  expect(await exported('csv', false)).toBe(`reply\n"${reply}"\n`);
});
