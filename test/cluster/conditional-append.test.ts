import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { expect, onTestFinished, test } from 'vitest';

const WRITERS = 50;

test('of 50 writers racing for one offset exactly one wins, across a change of leader too', async () => {
  await using cluster = await startCluster({ size: 3, topics: [{ name: 'ledger', partitions: 1 }] });
  const { brokers } = cluster;
  await using admin = new Admin({ brokers });
  const writers = Array.from({ length: WRITERS }, () => new Producer({ brokers }));
  onTestFinished(async () => void (await Promise.all(writers.map((writer) => writer.close()))));
  const winners = [];

  const race = async () => {
    const expectedOffset = winners.length;
    const values = writers.map((_, index) => `${expectedOffset} from ${index}`);
    const results = await Promise.allSettled(
      writers.map((writer, index) => writer.send({ topic: 'ledger', value: values[index], expectedOffset })),
    );
    const conflict = { code: 'OFFSET_CONFLICT', endOffset: expectedOffset + 1, mayHaveBeenWritten: false };
    expect(results.flatMap(({ value }) => value ?? [])).toMatchObject([{ offset: expectedOffset }]);
    expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject(Array(WRITERS - 1).fill(conflict));
    winners.push(values[results.findIndex(({ status }) => status === 'fulfilled')]);
  };

  await race();
  const [{ leader }] = (await admin.describeTopic('ledger')).partitions;
  let isStopped = false;
  const stopping = cluster.stopBroker(leader).then(() => {
    isStopped = true;
  });
  // Races follow each other without a gap, so the change falls inside one.
  while (!isStopped) await race();
  await stopping;
  await race();
  expect((await admin.describeTopic('ledger')).partitions[0].leader).not.toBe(leader);

  await using reader = new Consumer({ brokers, topics: ['ledger'] });
  const stored = [];
  for await (const batch of reader.batches({ untilEnd: true })) {
    for (const { value } of batch) stored.push(String(value));
  }
  expect(stored).toEqual(winners);
});
