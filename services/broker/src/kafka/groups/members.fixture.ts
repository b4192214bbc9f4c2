import { consumerAssignment, consumerSubscription, kafkaErrorName } from '@tailrace/kafka-protocol';

export const SESSION_MS = 6000;
export const REBALANCE_MS = 20_000;

export const outcomeOf = ({ errorCode }) => kafkaErrorName(errorCode);

export const protocols = (names, topics = ['orders']) =>
  names.map((name) => ({ name, metadata: consumerSubscription.encode(0, { topics }) }));

export const share = (partitions, topic = 'orders') =>
  consumerAssignment.encode(0, { assignedPartitions: [{ topic, partitions }] });

/** Commits and reads offsets of one topic. `link` is anything with a `call(name, request, version)`. */
export class Committer {
  memberId = '';
  epoch = -1;

  constructor(link, { groupId = 'billing', topic = 'orders', ...terms } = {}) {
    Object.assign(this, { link, groupId, topic, terms });
  }

  async commit(partitionIndex, committedOffset, more = {}, version = 9) {
    const { groupId, memberId, epoch, topic: name, terms } = this;
    const topics = [{ name, partitions: [{ partitionIndex, committedOffset, ...more }] }];
    const request = { groupId, memberId, generationIdOrMemberEpoch: epoch, topics, ...terms, ...more };
    return outcomeOf((await this.link.call('OffsetCommit', request, version)).topics[0].partitions[0]);
  }

  async committed(partition) {
    const request = { groupId: this.groupId, topics: [{ name: this.topic, partitionIndexes: [partition] }] };
    return (await this.link.call('OffsetFetch', request, 7)).topics[0]?.partitions[0];
  }
}

/** A member of a classic group that sends a request only when told to. */
export class ClassicMember extends Committer {
  async join(more = {}, version = 3) {
    const reply = await this.#call(
      'JoinGroup',
      more,
      this.terms.groupInstanceId ? Math.max(version, 5) : version,
    );
    if (['NONE', 'MEMBER_ID_REQUIRED'].includes(outcomeOf(reply))) this.memberId = reply.memberId;
    if (reply.errorCode === 0) this.epoch = reply.generationId;
    return reply;
  }

  /** Takes pairs of a member and its partitions. */
  sync(shares = [], more = {}) {
    const assignments = shares.map(([{ memberId }, partitions]) => ({
      memberId,
      assignment: share(partitions, this.topic),
    }));
    return this.#call('SyncGroup', { assignments, ...more }, 5);
  }

  async beat(more = {}) {
    return outcomeOf(await this.#call('Heartbeat', more, 4));
  }

  async leave() {
    return outcomeOf(await this.#call('LeaveGroup', {}, 2));
  }

  #call(name, more, version) {
    const request = {
      groupId: this.groupId,
      memberId: this.memberId,
      generationId: this.epoch,
      sessionTimeoutMs: SESSION_MS,
      rebalanceTimeoutMs: REBALANCE_MS,
      ...(name === 'JoinGroup' && {
        protocolType: 'consumer',
        protocols: protocols(['range'], [this.topic]),
      }),
    };
    return this.link.call(name, { ...request, ...this.terms, ...more }, version);
  }
}

/** A member under the newer protocol. Like Kafka's clients, it reports its partitions only when they change. */
export class PollingMember extends Committer {
  epoch = 0;
  assigned = [];
  owned = [];

  constructor(link, memberId, options) {
    super(link, options);
    this.memberId = memberId;
  }

  get partitions() {
    return this.owned.flatMap(({ partitions }) => partitions);
  }

  join(more = {}, version = 1) {
    Object.assign(this, { epoch: 0, owned: [], assigned: [] });
    const terms = {
      rebalanceTimeoutMs: REBALANCE_MS,
      subscribedTopicNames: [this.topic],
      topicPartitions: [],
    };
    return this.beat({ ...terms, ...this.terms, ...more }, version);
  }

  send(more = {}, version = 1) {
    const { groupId, memberId, epoch: memberEpoch } = this;
    return this.link.call('ConsumerGroupHeartbeat', { groupId, memberId, memberEpoch, ...more }, version);
  }

  async beat(more, version) {
    const reply = await this.send(more, version);
    if (reply.errorCode !== 0) return reply;
    this.memberId = reply.memberId;
    this.epoch = reply.memberEpoch;
    this.assigned = reply.assignment?.topicPartitions ?? this.assigned;
    return reply;
  }

  /** Takes up its assignment, and polls. */
  step() {
    const hasChanged = JSON.stringify(this.owned) !== JSON.stringify(this.assigned);
    this.owned = this.assigned;
    return this.beat(hasChanged ? { topicPartitions: this.owned } : {});
  }
}

export async function settle(members) {
  for (let round = 0; round < 5; round++) for (const member of members) await member.step();
}
