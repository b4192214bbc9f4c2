import { Admin } from '@tailrace/admin';
import { startCluster } from '@tailrace/embedded';
import { KafkaError } from '@tailrace/kafka-protocol';
import { afterAll, beforeAll, expect } from 'vitest';
import { WireClient } from './wire-client.fixture.js';

export const TOPIC = 2;
export const BROKER = 4;

export const failure = (name, message = '') => ({
  errorCode: KafkaError[name],
  errorMessage: expect.stringContaining(message),
});

export const pairs = (config) => Object.entries(config).map(([name, value]) => ({ name, value }));

export const topic = (name, more = {}) => ({ name, numPartitions: -1, replicationFactor: -1, ...more });

/** A cluster for one test file, with a Kafka connection to broker 1 and our own client to check on it. */
export function useCluster(options) {
  const rig = {
    async create(wanted, request = {}) {
      return (await rig.kafka.call('CreateTopics', { topics: [wanted], ...request })).topics[0];
    },
  };
  beforeAll(async () => {
    rig.cluster = await startCluster(options);
    rig.kafka = await WireClient.connect(rig.cluster.brokers[0]);
    rig.admin = new Admin({ brokers: rig.cluster.brokers });
  });
  afterAll(async () => {
    await Promise.all([rig.kafka?.close(), rig.admin?.close()]);
    await rig.cluster?.close();
  });
  return rig;
}
