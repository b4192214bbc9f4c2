import { TailraceError } from '@tailrace/errors';
import { checkTopicName, type Partition, type PartitionName, type TopicView } from '@tailrace/rpc';
import { TOPIC } from '../guard/asker.js';
import { type NameKind, UnknownNameError } from '../guard/unknown-name.js';
import type { ClusterState } from '../metadata/cluster-state.js';

const TOPICS: NameKind = { noun: 'topic', unknownCode: 'UNKNOWN_TOPIC', rightToSee: TOPIC.describe };

export function existingTopic(state: ClusterState, name: string): TopicView {
  checkTopicName(name);
  const found = state.topicNamed(name);
  if (found) return found;
  const names = state.userTopics().map((topic) => topic.name);
  throw new UnknownNameError(TOPICS, name, names);
}

export function existingPartition(state: ClusterState, { topic, partition }: PartitionName): Partition {
  const { partitions } = existingTopic(state, topic);
  const found = partitions[partition];
  if (found) return found;
  throw new TailraceError(
    'UNKNOWN_PARTITION',
    `"${topic}" has no partition ${partition}. Give one from 0 to ${partitions.length - 1}.`,
  );
}
