import { join } from 'node:path';
import { startDriver } from '../../harness/driver.js';
import type { Lab } from '../../harness/lab.js';
import { addressOf } from '../../harness/ports.js';
import { DRIVERS } from '../../paths.js';
import type { NodeClientName } from '../../systems.js';
import type { Deployment } from '../product.js';
import { deployKafka, type Jvm } from './deploy.js';

/** These clients consume only in groups. */
const GROUP_SETTINGS = {
  'offsets.topic.num.partitions': 1,
  'offsets.topic.replication.factor': 1,
  'group.initial.rebalance.delay.ms': 0,
};

export async function deployKafkaForNode(lab: Lab, jvm: Jvm, client: NodeClientName): Promise<Deployment> {
  const script = join(DRIVERS, `${client}-driver.js`);
  const startClient = (ports: readonly number[]) =>
    startDriver(lab, { name: client, command: [process.execPath, script, ...ports.map(addressOf)] });
  const deployment = await deployKafka(lab, jvm, 1, GROUP_SETTINGS, startClient);
  for (const broker of deployment.brokers) await broker.listening();
  // Made now, since a segment that appeared during a run would be taken for one of that run's topic.
  const config = { 'cleanup.policy': 'compact' };
  await deployment.driver.call('createTopic', {
    topic: '__consumer_offsets',
    partitions: 1,
    replicas: 1,
    config,
  });
  return deployment;
}
