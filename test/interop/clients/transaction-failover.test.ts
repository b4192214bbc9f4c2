import { expect, test } from 'vitest';
import { startTailrace } from '../harness/tailrace.js';
import { CLIENTS } from './clients.js';
import { Driver } from './driver.js';
import { eventually, nameCoordinatedBy, readNatively } from './native.js';
import { record } from './samples.js';

const PARTITIONS = [0, 1, 2];
const inAll = (value: string) => PARTITIONS.map((partition) => ({ ...record(null, value), partition }));

test("each client's open transaction outlives a broker that coordinates it and leads a partition", async (context) => {
  await using cluster = await startTailrace({ size: 3 });
  const [victim] = cluster.brokers;
  const clients = CLIENTS.filter(({ transactions }) => transactions);

  let openCount = 0;
  const killed = eventually(() => expect(openCount).toBe(clients.length)).then(victim.kill);

  async function commitAcrossKill(client) {
    const topic = client.name;
    await cluster.admin.createTopic({ name: topic, partitions: PARTITIONS.length });
    const driver = await Driver.start(client, cluster.address, context);
    const transact = driver.transactional(await nameCoordinatedBy(victim, topic, 'transaction'));
    await transact('commit', async (send) => {
      await send(topic, inAll('before'));
      const { partitions } = await cluster.admin.describeTopic(topic);
      expect(partitions.map(({ leader }) => leader)).toContain(victim.id);
      openCount++;
      await killed;
      await send(topic, inAll('after'));
    });
    await transact('commit', (send) => send(topic, inAll('next')));
    return eventually(async () => {
      const records = await readNatively(cluster, topic);
      expect(records.length).toBeGreaterThanOrEqual(3 * PARTITIONS.length);
      return records.toSorted((a, b) => a.partition - b.partition).map(({ value }) => `${value}`);
    });
  }

  const results = await Promise.all(
    clients.map(async (client) => [client.name, await commitAcrossKill(client).catch(String)]),
  );
  const exact = PARTITIONS.flatMap(() => ['before', 'after', 'next']);
  expect(results).toEqual(clients.map(({ name }) => [name, exact]));
});
