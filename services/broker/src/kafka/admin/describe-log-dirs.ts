import { KafkaError } from '@tailrace/kafka-protocol';
import { append } from '../../core/maps.js';
import type { Handler } from '../handler.js';

interface LogSize {
  readonly partitionIndex: number;
  readonly partitionSize: number;
  readonly offsetLag: number;
  readonly isFutureKey: boolean;
}

/** A shard has one folder. Its sizes include what the journal has yet to write to segments. */
export const describeLogDirs: Handler<'DescribeLogDirs'> = {
  versions: [1, 5],
  async handle({ topics }, { core, guard }) {
    if (!guard.may('describeCluster'))
      return { errorCode: KafkaError.CLUSTER_AUTHORIZATION_FAILED, results: [] };
    const { totalBytes, availableBytes } = await core.diskSpace();
    const wanted = topics && new Map(topics.map(({ topic, partitions }) => [topic, new Set(partitions)]));
    const byTopic = new Map<string, LogSize[]>();
    for (const log of core.store.logs) {
      const { topic, topicId, partition } = log.name;
      if (!core.partitions.cluster.topics.has(topicId) || (wanted && !wanted.get(topic)?.has(partition)))
        continue;
      const partitionSize = log.segments.reduce((sum, segment) => sum + segment.sizeBytes, 0);
      // Kafka's lag is that of a log's end behind its own high watermark, which only a move between folders has.
      append(byTopic, topic, { partitionIndex: partition, partitionSize, offsetLag: 0, isFutureKey: false });
    }
    const listed = Array.from(byTopic, ([name, partitions]) => ({ name, partitions })).filter(({ name }) =>
      guard.may('describeTopic', name),
    );
    return {
      results: [{ logDir: core.dataFolder, topics: listed, totalBytes, usableBytes: availableBytes }],
    };
  },
};
