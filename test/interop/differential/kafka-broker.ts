import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { KafkaError } from '@tailrace/kafka-protocol';
import { type Broker, Side } from './side.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const GROUP_RESOURCE = 32;
const SET = 0;

/** Kafka's defaults, but for what acts by the clock and for topics that nobody asked for. */
export const KAFKA_SETTINGS = {
  'auto.create.topics.enable': false,
  'log.initial.task.delay.ms': DAY_MS,
  'log.cleaner.backoff.ms': DAY_MS,
  'max.incremental.fetch.session.cache.slots': 1_000_000,
  'controller.quorum.append.linger.ms': 0,
  'group.initial.rebalance.delay.ms': 0,
  'group.coordinator.append.linger.ms': 0,
  'group.consumer.assignment.interval.ms': 0,
  'group.consumer.assignor.offload.enable': false,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 50,
};

export function kafkaBroker(address: string): Promise<Broker> {
  return warmedUp({ address, settle });
}

/** Resolves once the broker has its internal topics and producer ids, which it gets only when asked. */
export async function warmedUp(broker: Broker): Promise<Broker> {
  const side = new Side(broker);
  for (const keyType of [0, 1])
    await until(async () => (await side.ask('FindCoordinator', { key: 'any', keyType }, 3)).errorCode === 0);
  await until(
    async () => (await side.ask('OffsetFetch', { groupId: 'any', topics: null }, 7)).errorCode === 0,
  );
  await until(async () => (await side.ask('InitProducerId', { transactionTimeoutMs: 0 }, 4)).errorCode === 0);
  await until(async () => (await side.ask('ListTransactions', {}, 0)).errorCode === 0);
  await until(async () => {
    const { transactionStates } = await side.ask('DescribeTransactions', { transactionalIds: ['any'] }, 0);
    return transactionStates[0]?.errorCode === KafkaError.TRANSACTIONAL_ID_NOT_FOUND;
  });
  await side.close();
  return broker;
}

/**
 * Kafka's controller acknowledges a change before the broker hears of it. The broker takes changes in order, each
 * batch first into the cache that describes them and then into its logs and groups. So when a marker shows, all
 * earlier changes are in the cache, and when a second shows, they are everywhere.
 */
async function settle(side: Side): Promise<void> {
  const resource = { resourceType: GROUP_RESOURCE, resourceName: randomUUID() };
  const name = 'consumer.session.timeout.ms';
  for (const value of ['50001', '50002']) {
    const configs = [{ name, configOperation: SET, value }];
    await side.ask('IncrementalAlterConfigs', { resources: [{ ...resource, configs }] }, 1);
    await until(async () => {
      const resources = [{ ...resource, configurationKeys: [name] }];
      const { results } = await side.ask('DescribeConfigs', { resources }, 4);
      return results[0]?.configs[0]?.value === value;
    });
  }
}

export async function until(holds: () => Promise<boolean>): Promise<void> {
  const deadlineMs = performance.now() + 60_000;
  while (!(await holds())) {
    if (performance.now() > deadlineMs) throw new Error(`This never came true: ${holds}`);
    await sleep(5);
  }
}
