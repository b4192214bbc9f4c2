import { Admin } from '@tailrace/admin';
import { Consumer } from '@tailrace/consumer';
import { startCluster } from '@tailrace/embedded';
import { Producer } from '@tailrace/producer';
import { expect, onTestFinished, test } from 'vitest';
import { simulated } from '../consumer/simulated-group.fixture.js';

const WRITERS = 50;

function contest(client, topic) {
  const writers = Array.from({ length: WRITERS }, () => new Producer(client));
  const winners = [];
  return {
    close: async () => void (await Promise.all(writers.map((writer) => writer.close()))),

    async race() {
      const expectedOffset = winners.length;
      const values = writers.map((_, index) => `${expectedOffset} from ${index}`);
      const results = await Promise.allSettled(
        writers.map((writer, index) => writer.send({ topic, value: values[index], expectedOffset })),
      );
      const conflict = { code: 'OFFSET_CONFLICT', endOffset: expectedOffset + 1, mayHaveBeenWritten: false };
      expect(results.flatMap(({ value }) => value ?? [])).toMatchObject([{ offset: expectedOffset }]);
      expect(results.flatMap(({ reason }) => reason ?? [])).toMatchObject(Array(WRITERS - 1).fill(conflict));
      winners.push(values[results.findIndex(({ status }) => status === 'fulfilled')]);
    },

    async expectOnlyWinners() {
      await using reader = new Consumer({ ...client, topics: [topic] });
      const stored = [];
      for await (const batch of reader.batches({ untilEnd: true })) {
        for (const { value } of batch) stored.push(String(value));
      }
      expect(stored).toEqual(winners);
    },
  };
}

test('of 50 writers racing for one offset exactly one wins, across a change of leader too', async () => {
  await using cluster = await startCluster({ size: 3, topics: [{ name: 'ledger', partitions: 1 }] });
  const { brokers } = cluster;
  await using admin = new Admin({ brokers });
  const { race, expectOnlyWinners, close } = contest({ brokers }, 'ledger');
  onTestFinished(close);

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
  await expectOnlyWinners();
});

test('of 50 writers exactly one wins when the leader dies during the race', () =>
  simulated(1, async ({ cluster, client, wait, nowMs }) => {
    const { race, expectOnlyWinners } = contest(client, 'log');
    const partition = async () => (await cluster.admin.describeTopic({ name: 'log' })).partitions[0];

    for (const [index, share] of [0.2, 0.5, 0.8].entries()) {
      await race();
      const { leader } = await partition();
      const startedMs = nowMs();
      await race();
      const raceMs = nowMs() - startedMs;

      const racing = race();
      await wait(share * raceMs);
      await cluster.broker(leader).stop(index % 2 === 0 ? 'kill' : 'power cut', async () => {
        await racing;
        await race();
        expect((await partition()).leader).not.toBe(leader);
      });
      await wait(5000);
    }
    await expectOnlyWinners();
  }));
