import { type ClusterOptions, startCluster } from '@tailrace/embedded';
import { kafkaErrorName } from '@tailrace/kafka-protocol';
import { buildBatch, readBatchHeader, readRecords } from '@tailrace/records';
import { pino } from 'pino';
import { WireClient } from './wire-client.fixture.js';

export const errorOf = ({ errorCode }) => kafkaErrorName(errorCode);

export const batchOf = (values, options = {}) =>
  buildBatch(
    values.map((value) => ({ value, timestamp: 1000 })),
    options,
  );

export function batchesIn(records) {
  const batches = [];
  for (let at = 0; at < records.length; at += batches.at(-1).length)
    batches.push(records.subarray(at, at + readBatchHeader(records, at).sizeBytes));
  return batches;
}

export const offsetsIn = ({ records }) =>
  batchesIn(records)
    .flatMap(readRecords)
    .map(({ offset }) => offset);

export function produceRequest(name, records, { index = 0, ...rest } = {}) {
  return { acks: -1, timeoutMs: 30_000, topicData: [{ name, partitionData: [{ index, records }] }], ...rest };
}

/** Each partition is an offset, or the fields of its request. They are numbered from 0. */
export function fetchRequest(topic, partitions, rest = {}) {
  const wanted = partitions.map((each, partition) => ({
    partition,
    partitionMaxBytes: 2 ** 20,
    ...(typeof each === 'number' ? { fetchOffset: each } : each),
  }));
  return { maxWaitMs: 0, minBytes: 1, topics: [{ topic, partitions: wanted }], ...rest };
}

/** A connection with short forms of the data requests, in the last versions that name topics. */
export async function dataClient(address) {
  const wire = await WireClient.connect(address);
  return Object.assign(wire, {
    async produce(name, records, { version = 12, ...rest } = {}) {
      return (await wire.call('Produce', produceRequest(name, records, rest), version)).responses[0]
        .partitionResponses[0];
    },
    async fetch(topic, partitions, { version = 12, ...rest } = {}) {
      return (await wire.call('Fetch', fetchRequest(topic, partitions, rest), version)).responses[0]
        .partitions;
    },
    async offsetAt(name, timestamp, { version = 11, ...rest } = {}) {
      const topics = [{ name, partitions: [{ partitionIndex: 0, timestamp, ...rest }] }];
      return (await wire.call('ListOffsets', { replicaId: -1, topics }, version)).topics[0].partitions[0];
    },
    async describe(name) {
      return (await wire.call('Metadata', { topics: [{ name }], allowAutoTopicCreation: false })).topics[0];
    },
  });
}

export async function startRig(options: ClusterOptions = {}) {
  const logged = [];
  const logger = pino({ level: 'warn' }, { write: (line) => logged.push(JSON.parse(line).msg) });
  const cluster = await startCluster({ logger, ...options });
  let topicCount = 0;
  return {
    cluster,
    logged,
    client: await dataClient(cluster.brokers[0]),
    connect: (brokerId = 1) => dataClient(cluster.brokers[brokerId - 1]),
    async topic({ partitions = 1, config = {} } = {}) {
      const name = `topic-${++topicCount}`;
      const configs = Object.entries(config).map(([name, value]) => ({ name, value }));
      const topics = [{ name, numPartitions: partitions, replicationFactor: -1, assignments: [], configs }];
      const [created] = (await this.client.call('CreateTopics', { topics, timeoutMs: 30_000 })).topics;
      if (created.errorCode !== 0) throw new Error(created.errorMessage);
      return name;
    },
    close: () => cluster.close(),
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;
