import { sum } from 'd3-array';
import { until } from '../support/murmur.js';
import { draw, ended, SLOTS, submit, type Design, type Rig } from './rig.js';
import { inTurn, readTopic } from './topic.js';

const byId = <T extends { id: string }>(events: T[]) =>
  Object.fromEntries(events.map((event) => [event.id, event]));

/** Starts a sweep of each study, held by the valve, for a test to disturb and then to judge. */
export async function beginTrial(rig: Rig, design: Design = 'paired', submissions = 1) {
  const { murmur, server, valve } = rig;
  const reference = await rig.undisturbed(design);
  const names = await rig.write(design);
  const statuses = () => Promise.all(names.map(murmur.status));
  let steps = 0;

  valve.pass(0);
  const files = names.flatMap((name) => Array(submissions).fill(`${name}.yaml`));
  await Promise.all(files.map((file) => submit(murmur, file)));

  async function storedReplies() {
    const [{ count }] = await murmur.sql(
      `select count(*)::int from murmur.replies r join murmur.sweeps s on s.id = r.sweep
       where s.name = any($1)`,
      [names],
    );
    return count;
  }

  const trial = {
    ...rig,
    names,
    statuses,
    /** Calls that were in flight when a fault struck, and so may be made again. */
    repeatsAllowed: 0,
    /** Whether Kafka has lost events that later ones were published ahead of. */
    isRepublished: false,

    /** Lets a seeded number of calls through, and returns as the next are in flight. */
    async advance() {
      valve.pass(3 + draw(8, names, steps++));
      await until('the sweeps have moved on', valve.holding, 180);
    },

    /** Allows a repeat of each call that the server has had and the log has no reply to. */
    async allowThoseInFlight() {
      const stored = await storedReplies();
      const inFlight = server.asked.length - server.repeats() - stored;

      expect(inFlight).toBeGreaterThan(0);
      trial.repeatsAllowed += Math.min(inFlight, 2 * SLOTS);
    },

    /** Whatever was done since the trial began was done to three unfinished sweeps. */
    async expectUnfinished() {
      for (const { episodes } of await statuses()) expect(episodes.pending).toBeGreaterThan(0);
    },

    /** Opens the valve, and checks the spend, Kafka and the server's count once the sweeps end. */
    async finish() {
      valve.pass(Infinity);
      for (const name of names) {
        expect(await ended(murmur, name)).toMatchObject({ state: 'complete', parked: [] });
      }
      const ends = await until('the relay has caught up', async () => {
        const all = await statuses();
        return all.every(({ lag }) => lag.relay === 0) && all;
      });

      const { taken, early } = inTurn(await readTopic(murmur, names));
      expect(byId(taken)).toEqual(byId((await Promise.all(names.map(murmur.events))).flat()));
      if (!trial.isRepublished) expect(early).toEqual([]);

      expect(server.repeats()).toBeLessThanOrEqual(trial.repeatsAllowed);
      expect(sum(ends, ({ totals }) => totals.calls)).toBe(server.asked.length - server.repeats());
    },

    /** As `finish`, and the results are those of the undisturbed run. */
    async expectUnharmed() {
      await trial.finish();
      expect(await Promise.all(names.map(murmur.tables))).toEqual(reference.tables);
      expect(server.asked.length - server.repeats()).toBe(reference.calls);
    },
  };
  return trial;
}
export type Trial = Awaited<ReturnType<typeof beginTrial>>;
