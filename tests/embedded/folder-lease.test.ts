import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { passFence } from '../../adapters/postgres/fence.js';
import { timingOf } from '../../engine/timing.js';
import { takeFolderLease, thisProcess } from '../../services/embedded/folder-lease.js';
import { until } from '../support/murmur.js';

/** A term that no test could wait out, so one that ends has not waited. */
const lively = { ...timingOf(), renewal: 20, folder: 3_600_000 };
/** A holder that never renews, as one that is dead or frozen. */
const silent = { ...lively, renewal: 3_600_000 };

let home;
let silences;
const leases = [];

beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), 'murmur-lease-'));
  silences = [];
});
afterEach(async () => {
  await Promise.all(leases.splice(0).map((lease) => lease.release()));
  await rm(home, { recursive: true });
});

const node = (number) => ({ machine: `node${number}`, boot: `boot${number}`, pid: process.pid });

async function take(own, timing = lively, folder = home) {
  const taken = await takeFolderLease(folder, timing, ({ machine }) => silences.push(machine), own);
  if ('fence' in taken) leases.push(taken);
  return taken;
}

test('of machines that start at once, one gets the folder and the others hear which', async () => {
  for (let race = 0; race < 5; race++) {
    const taken = await Promise.all([0, 1, 2, 3, 4, 5].map((number) => take(node(number))));
    const winner = taken.findIndex((result) => 'fence' in result);

    expect(taken.toSpliced(winner, 1)).toMatchObject(Array(5).fill(node(winner)));
    await leases.pop().release();
  }
  expect(await readdir(home, { recursive: true })).toEqual(['lease', 'lease/free']);
});

test('a silent machine is waited out for its own term, by one successor, and is then fenced off', async () => {
  const began = Date.now();
  const frozen = await take(node(1), { ...silent, folder: 800 });
  const fencedAt = Number(frozen.fence[0]);

  const taken = await Promise.all([2, 3, 4].map((number) => take(node(number))));
  expect(taken.filter((result) => 'fence' in result)).toHaveLength(1);
  expect(Date.now() - began).toBeGreaterThanOrEqual(800);
  expect(fencedAt - began).toBeLessThan(800);
  expect(silences).toEqual(['node1', 'node1', 'node1']);

  // It wakes, and tries to renew.
  await frozen.release();
  expect([frozen.isLost(), passFence(frozen.fence)]).toEqual([true, false]);
  expect(await take(node(5))).not.toHaveProperty('fence');
});

test('each renewal moves the fence on', async () => {
  const { fence } = await take(node(1));
  const first = fence[0];

  await until('the fence has moved', () => fence[0] > first, 10);
  expect(passFence(fence)).toBe(true);
});

test('its own machine takes over at once from a process that was killed, and never from a live one', async () => {
  const child = spawn('sleep', ['60']);
  const holder = { ...thisProcess(), pid: child.pid };
  await take(holder);
  expect(await take(thisProcess())).toMatchObject(holder);

  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(await take(thisProcess())).toHaveProperty('fence');
  expect(silences).toEqual([]);
});

test.each([
  ['before its last start', { boot: 'earlier', renewed: 1000, start: 1 }],
  ['whose id another process now has', { ...thisProcess(), renewed: Date.now(), start: 1 }],
])('a machine takes over at once from its own process %s', async (_, mark) => {
  await (await take(node(1))).release();
  await rm(join(home, 'lease/free'));
  const name = new URLSearchParams({
    ...thisProcess(),
    id: 'a',
    inode: (await stat(home)).ino,
    term: lively.folder,
    ...mark,
  });
  await writeFile(join(home, 'lease', `${name}`), '');

  expect(await take(thisProcess())).toHaveProperty('fence');
});

test('a live machine of the same name is not taken for an earlier start of this one', async () => {
  const twin = { ...thisProcess(), boot: 'another', pid: 2 ** 30 };
  await take(twin);
  expect(await take(thisProcess())).toMatchObject(twin);
});

test('a folder that was copied over another, or lost its file, still has one holder', async () => {
  const other = await mkdtemp(join(home, 'other'));
  await take(node(1), { ...silent, folder: 200 }, other);
  await (await take(node(2))).release();
  await cp(join(other, 'lease'), join(home, 'lease'), { recursive: true });

  const race = async () => {
    const taken = await Promise.all([3, 4, 5].map((number) => take(node(number))));
    expect(taken.filter((result) => 'fence' in result)).toHaveLength(1);
    await leases.pop().release();
    expect(await readdir(join(home, 'lease'))).toEqual(['free']);
  };
  await race();
  await rm(join(home, 'lease/free'));
  await writeFile(join(home, 'lease/.DS_Store'), '');
  await race();
});
