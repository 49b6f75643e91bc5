import { mkdtemp, open, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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

test("a descriptor's name writes to the open file, between what others write to it", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'murmur-output-'));
  const log = await open(join(folder, 'log'), 'w');

  await log.write('before ');
  await writeOut(`/dev/fd/${log.fd}`, async (out) => void out.write('table '));
  await log.write('after');
  await log.close();

  expect(await readFile(join(folder, 'log'), 'utf8')).toBe('before table after');
  await expect(writeOut(`${folder}/new/`, async () => {})).rejects.toThrow('names a folder');
  await rm(folder, { recursive: true });
});
