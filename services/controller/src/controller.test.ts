import { expect, test } from 'vitest';
import { creation, SimulatedCluster } from './cluster.fixture.js';

test('one seed replays exactly', async () => {
  const trace = async (seed) => {
    const cluster = new SimulatedCluster(seed);
    await cluster.restart();
    await cluster.addBroker(1);
    await cluster.run(Promise.all(['a', 'b'].map((name) => cluster.admin.createTopic(creation(name)))));
    await cluster.restart();
    return cluster.simulation.traceHash;
  };
  expect(await trace(7)).toBe(await trace(7));
  expect(await trace(7)).not.toBe(await trace(8));
});

test('a failed sync stops the controller, and nobody hears of the change', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  cluster.machine.drive.fail((call) => call.operation === 'sync');
  const failure = { code: 'DISK_FAILED' };
  await expect(cluster.run(cluster.admin.createTopic(creation('t')))).rejects.toMatchObject(failure);
  await expect(cluster.run(cluster.controller.stopped)).rejects.toMatchObject(failure);
  expect([broker.view.topics.size, cluster.machine.drive.openFiles]).toEqual([0, 0]);
});

test('closing ends streams and waiting calls with an error that is worth retrying', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  await cluster.addBroker(2, { applyMs: 1e9 });
  const waiting = cluster.admin.createTopic(creation('t')).catch((error) => error);
  await cluster.simulation.runFor(100);
  await cluster.run(cluster.controller.close());
  const later = cluster.admin.listTopics({}).catch((error) => error);
  for (const error of await Promise.all([waiting, broker.ended, later]))
    expect(error.code).toBe('NOT_ACTIVE_CONTROLLER');
});

test('a flood of changes is refused past a bound, and brokers still get through', async () => {
  const cluster = await SimulatedCluster.start();
  const broker = await cluster.addBroker(1);
  const create = () => cluster.admin.createTopic(creation('t')).catch((error) => error.code);
  const flood = Array.from({ length: 10_100 }, create);
  expect(await cluster.run(flood.at(-1))).toBe('UNAVAILABLE');
  await expect(cluster.run(cluster.control.unregister(broker))).resolves.toEqual({});
});
