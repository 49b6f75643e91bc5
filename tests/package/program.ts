// A user's program. The suite compiles it, strictly, against the installed package.
import { connect, readTable, runSweep, subscribe } from 'murmur-sim';
import type { BuiltInEvent, EventOf, Row } from 'murmur-sim';

export async function types(): Promise<void> {
  await subscribe({}, (event) => {
    if (event.type === 'murmur.agent.acted.v1' && 'payoff' in event.data)
      event.data.payoff.toFixed();
    // @ts-expect-error A protocol's has no payoff.
    if (event.type === 'murmur.agent.acted.v1') event.data.payoff.toFixed();
    if (event.type === 'murmur.reply.judged.v1') event.data.stance?.toFixed();
    if (event.type === 'murmur.answer.given.v1') event.data.answer?.toLowerCase();
    // @ts-expect-error This event has no payoff.
    if (event.type === 'murmur.sweep.paused.v1') console.log(event.data.payoff);
  });

  await subscribe({ types: ['murmur.game.ended.v1'] }, ({ data }) => data.total_welfare.toFixed());
  // @ts-expect-error There is no such type.
  await subscribe({ types: ['murmur.game.finished.v1'] }, () => {});

  await subscribe<BuiltInEvent | EventOf<{ type: 'lot.sold'; price: number }>>({}, (event) => {
    if (event.type === 'murmur.lot.sold.v1') event.data.price.toFixed();
  });
}

const murmur = await connect();
try {
  const { name, state } = await runSweep(murmur, 'games.yaml', { seeds: 2 });

  const rows: Row[] = [];
  for await (const row of readTable(murmur, name, 'welfare')) rows.push(row);
  console.log(state, rows.length);
} finally {
  await murmur.close();
}
