import type { Core } from '../../core/core.js';
import type { Act } from '../../core/guard.js';
import type { Leader } from '../../core/leader.js';
import type { ListenerName } from '../../core/routes.js';
import { type ErrorNames, failure, type KafkaFailure, kafkaFailure } from '../errors.js';
import type { RequestContext } from '../handler.js';
import { type KafkaNode, NO_NODE, Nodes } from '../nodes.js';

export const NO_EPOCH = -1;

/** A broker that is stopping or starting sends its clients to look for the leader again. */
export const PARTITION_ERRORS: ErrorNames = { UNAVAILABLE: 'NOT_LEADER_OR_FOLLOWER' };

/** Newer versions of some requests give a topic's id in place of its name. */
export interface TopicRef {
  readonly name: string;
  readonly id?: string | undefined;
}

// Values and not exceptions, since one request can meet them for every partition that it names.
const UNKNOWN_ID = failure('UNKNOWN_TOPIC_ID', 'There is no topic with that id.');
export const TOPIC_REFUSED = failure(
  'TOPIC_AUTHORIZATION_FAILED',
  "The user's rights on the topic do not allow this.",
);
const UNKNOWN_PARTITION = failure('UNKNOWN_TOPIC_OR_PARTITION', 'There is no such topic or partition.');
const NOT_LEADER = failure('NOT_LEADER_OR_FOLLOWER', 'This node does not lead the partition.');
const OLD_EPOCH = failure('FENCED_LEADER_EPOCH', 'That leader epoch is over.');
const FUTURE_EPOCH = failure('UNKNOWN_LEADER_EPOCH', 'This node has not heard of that leader epoch yet.');

/** This shard's term as the partition's leader, or why the client may not use it in the epoch that it knows. */
export function findLeader(
  { core, guard }: Pick<RequestContext, 'core' | 'guard'>,
  act: Act,
  topic: TopicRef,
  index: number,
  epoch = NO_EPOCH,
): Leader | KafkaFailure {
  const view = viewOf(core, topic);
  if (!view && topic.id) return UNKNOWN_ID;
  if (!guard.may(act, view?.topic.name ?? topic.name)) return TOPIC_REFUSED;
  const partition = view?.partitions[index];
  if (!partition) return UNKNOWN_PARTITION;
  if (!partition.replicas.some(({ brokerId, shard }) => brokerId === core.brokerId && shard === core.shard))
    return NOT_LEADER;
  if (epoch !== NO_EPOCH && epoch !== partition.leaderEpoch)
    return epoch < partition.leaderEpoch ? OLD_EPOCH : FUTURE_EPOCH;
  if (partition.leader !== core.brokerId) return NOT_LEADER;
  try {
    return core.partitions.leader(partition.topicId, index, partition.leaderEpoch);
  } catch (error) {
    return kafkaFailure(error, PARTITION_ERRORS);
  }
}

/** Tells a client that asked the wrong node where to go, which saves it a Metadata request. One serves one response. */
export class LeaderHints {
  readonly #core: Core;
  readonly #listener: ListenerName;
  readonly #named = new Set<KafkaNode>();
  #nodes: Nodes | undefined;

  constructor(core: Core, listener: ListenerName) {
    this.#core = core;
    this.#listener = listener;
  }

  /** The nodes that the hints so far have named. */
  get nodeEndpoints(): KafkaNode[] {
    return [...this.#named];
  }

  /** The fields to add to a partition's failure. */
  after({ errorCode }: KafkaFailure, topic: TopicRef, index: number) {
    const partition = viewOf(this.#core, topic)?.partitions[index];
    if (!partition || (errorCode !== NOT_LEADER.errorCode && errorCode !== OLD_EPOCH.errorCode)) return {};
    this.#nodes ??= new Nodes(this.#core.partitions.cluster, this.#listener);
    const node = this.#nodes.leaderOf(partition);
    if (node) this.#named.add(node);
    return { currentLeader: { leaderId: node?.nodeId ?? NO_NODE, leaderEpoch: partition.leaderEpoch } };
  }
}

export function viewOf({ partitions: { cluster } }: Core, { id, name }: TopicRef) {
  return id ? cluster.topics.get(id) : cluster.topicNamed(name);
}
