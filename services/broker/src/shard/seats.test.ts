import { DataCalls } from '@tailrace/rpc';
import { expect, test } from 'vitest';
import { Seats } from './seats.js';
import { batchOf, ShardRig, topicUpdate } from './shard.fixture.js';

test('past the limit a client is told why, and a broker still gets in', async () => {
  const rig = await ShardRig.start(topicUpdate(), { maxConnections: 2 });
  const [first] = [await rig.connect(), await rig.connect()];
  const produce = async () => rig.run((await rig.connect()).produce([batchOf(1)]));
  await expect(produce()).rejects.toMatchObject({
    code: 'OVERLOADED',
    message: expect.stringContaining('its limit of 2 connections'),
  });
  const kafka = await rig.rawSocket();
  kafka.socket.send([Buffer.of(0, 0, 0, 20, 0, 18, 0, 0)]);
  await rig.simulation.runFor(100);
  expect(kafka.closed).toBe(true);

  const silent = [];
  for (let count = 0; count < 100; count++) silent.push(await rig.rawSocket());
  const { connection } = await rig.connect();
  await rig.run(connection.call(DataCalls.reconcile, { brokerEpoch: 1, partitions: [], floors: [] }));
  expect(silent.filter(({ closed }) => !closed)).toHaveLength(63);
  expect(rig.logged).toEqual([expect.stringContaining('Refusing connections.')]);

  connection.close();
  first.connection.close();
  await rig.simulation.runFor(100);
  expect(await produce()).toEqual([0]);
});

test('when clients read too many partitions at once, the one that reads most is closed', () => {
  const seats = new Seats(10, expect.unreachable);
  const dropped = [];
  for (const count of [300_000, 400_000, 300_000, 1, 399_999]) {
    const seat = seats.enter();
    seat.drop = () => dropped.push(count);
    seat.setStreamCount(count);
  }
  expect(dropped).toEqual([400_000]);
});
