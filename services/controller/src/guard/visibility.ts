import type { DescribeGroupResponse, MetadataUpdate, PartitionSample, Topic } from '@tailrace/rpc';
import type { ClusterState } from '../metadata/cluster-state.js';
import { type Asker, TOPIC } from './asker.js';

/** It decides once for each topic, however many of its partitions are listed. */
export function seesTopic(user: Asker): (named: { topic: string }) => boolean {
  const decided = new Map<string, boolean>();
  return ({ topic }) => {
    const isSeen = decided.get(topic) ?? user.may(TOPIC.describe(topic));
    decided.set(topic, isSeen);
    return isSeen;
  };
}

/** Its settings take a right of their own. */
export function shownTopic(user: Asker, topic: Topic | undefined): Topic | undefined {
  return !topic || user.may(TOPIC.describeConfigs(topic.name)) ? topic : { ...topic, config: {} };
}

export function shownTopics(user: Asker, topics: readonly Topic[]): Topic[] {
  return topics.flatMap((topic) => (user.may(TOPIC.describe(topic.name)) && shownTopic(user, topic)) || []);
}

export function shownSample(user: Asker, sample: PartitionSample | undefined): PartitionSample | undefined {
  return sample && { ...sample, partitions: sample.partitions.filter(seesTopic(user)) };
}

export function shownGroup(
  user: Asker,
  { summary, members, partitions }: DescribeGroupResponse,
): DescribeGroupResponse {
  const sees = seesTopic(user);
  return {
    summary,
    members: members.map(({ terms, ...member }) => ({
      ...member,
      terms: terms && { ...terms, topics: terms.topics.filter((topic) => sees({ topic })) },
    })),
    partitions: partitions.filter(({ standing }) => standing && sees(standing)),
  };
}

/** What `Watch` gives of the brokers' updates. A user whose view a change of rights alters gets a new snapshot. */
export async function* shownUpdates(
  asker: Asker,
  state: ClusterState,
  updates: AsyncIterable<MetadataUpdate>,
): AsyncGenerator<MetadataUpdate> {
  /** By id, as they were shown. */
  const shown = new Map<string, Topic>();
  let shownVersion = -1;
  let accessVersion = state.access.version;
  for await (let update of updates) {
    if (!asker.isUser) {
      yield { ...update, access: undefined };
      continue;
    }
    if (update.version <= shownVersion) continue;
    // A slow reader's updates are older than the rights.
    if (accessVersion !== state.access.version && !isStillShown(asker, state, shown))
      update = state.snapshot();
    accessVersion = state.access.version;
    if (update.snapshot) shown.clear();
    const deletedTopicIds = update.deletedTopicIds.filter((id) => shown.delete(id));
    const topics = shownTopics(asker, update.topics);
    for (const topic of topics) shown.set(topic.id, topic);
    const partitions = update.partitions.filter(({ topicId }) => shown.has(topicId));
    shownVersion = update.version;
    yield { ...update, topics, partitions, deletedTopicIds, access: undefined };
  }
}

function isStillShown(user: Asker, state: ClusterState, shown: ReadonlyMap<string, Topic>): boolean {
  const now = shownTopics(user, state.snapshot().topics);
  const settingCount = (topic: Topic | undefined) => topic && Object.keys(topic.config).length;
  return (
    now.length === shown.size &&
    now.every((topic) => settingCount(topic) === settingCount(shown.get(topic.id)))
  );
}
