import { expect, onTestFinished, test } from 'vitest';
import { startEtcd } from '../support/etcd.js';
import { startBroker, startController } from '../support/processes.js';
import { failure, TOPIC, topic } from './admin.fixture.js';
import { WireClient } from './wire-client.fixture.js';

test('a broker process relays changes across a change of controller, and describes without one', async () => {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  const active = await startController({ etcd: etcd.url, defaultReplicas: 1 });
  const standby = await startController({ etcd: etcd.url, defaultReplicas: 1 });
  const broker = await startBroker({ id: 1, controllers: `${active.address},${standby.address}` });
  const kafka = await WireClient.connect(broker.address);
  onTestFinished(() => kafka.close());
  const create = async (name, timeoutMs) =>
    (await kafka.call('CreateTopics', { topics: [topic(name)], timeoutMs })).topics[0];

  expect(await create('a/b')).toMatchObject(failure('INVALID_TOPIC_EXCEPTION'));
  await active.stop();
  expect(await create('orders')).toMatchObject({ errorCode: 0, replicationFactor: 1 });
  await standby.stop();
  expect(await create('late', 300)).toMatchObject(failure('REQUEST_TIMED_OUT'));
  const resources = [{ resourceType: TOPIC, resourceName: 'orders' }];
  expect((await kafka.call('DescribeConfigs', { resources })).results).toMatchObject([{ errorCode: 0 }]);
});
