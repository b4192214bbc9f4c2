import type { RequestInput, ResponseOf } from '@tailrace/kafka-protocol';
import type { Sequence } from '../sequence.js';
import type { Side } from '../side.js';
import {
  commit,
  commitInTransaction,
  deleteGroups,
  fetchOffsets,
  type Group,
  groupOf,
  outsiderSteps,
} from './group-steps.js';
import { createTopic, type Topic } from './known-topics.js';

const [JOIN, LEAVE, LEAVE_FOR_NOW] = [0, -1, -2];
const FUTURE_EPOCH = 1000;
const MAX_MEMBERS = 3;
/** Any number of members up to the most gets equal shares, so that every assignor gives the same counts. */
const PARTITIONS = 6;

type Heartbeat = Partial<RequestInput<'ConsumerGroupHeartbeat'>>;
type Owned = NonNullable<ResponseOf<'ConsumerGroupHeartbeat'>['assignment']>['topicPartitions'];

interface Member {
  readonly clientId: string;
  readonly instanceId: string | null;
  readonly version: number;
  memberId: string;
  /** The brokers may count epochs differently, and hand out different partitions. */
  readonly epochs: Map<Side, number>;
  readonly owned: Map<Side, Owned>;
}

/** Members of Kafka's newer protocol come and go, and heartbeat until the group is stable again. */
export async function consumerGroups(s: Sequence): Promise<void> {
  const topics = [await createTopic(s, 'a', PARTITIONS), await createTopic(s, 'b', 1)];
  await new ConsumerGroup(s, await groupOf(s, topics)).run();
}

class ConsumerGroup {
  readonly #s: Sequence;
  readonly #group: Group;
  readonly #shared: string[];
  #members: Member[] = [];
  #memberCount = 0;

  constructor(s: Sequence, group: Group) {
    this.#s = s;
    this.#group = group;
    this.#shared = [(group.topics[0] as Topic).name];
  }

  async run(): Promise<void> {
    for (let round = 0; round < 7; round++) {
      const changes = this.#members.length < MAX_MEMBERS ? [() => this.#add(), () => this.#add()] : [];
      if (this.#members.length > 0) changes.push(() => this.#leave());
      if (this.#members.length === 1) changes.push(() => this.#resubscribe());
      await this.#s.pick(changes)();
      this.#s.situation = 'members have yet to hear of a change';
      await this.#probe(2);
      this.#s.situation = undefined;
      await this.#reconcile();
      await this.#probe(6);
    }
  }

  #joining(): Heartbeat {
    return {
      memberEpoch: JOIN,
      rebalanceTimeoutMs: 600_000,
      subscribedTopicNames: this.#shared,
      topicPartitions: [],
    };
  }

  async #add(instanceId?: string): Promise<void> {
    const s = this.#s;
    if (this.#members.length === 0 && !instanceId) await commit(s, this.#group);
    const clientId = `member${++this.#memberCount}`;
    const version = s.version('ConsumerGroupHeartbeat');
    const member = {
      clientId,
      version,
      instanceId: instanceId ?? (s.random.chance(0.4) ? `instance-of-${clientId}` : null),
      memberId: version === 0 ? '' : `${clientId}#chosen`,
      epochs: new Map(),
      owned: new Map(),
    };
    this.#members.push(member);
    await this.#beat(member, { ...this.#joining(), rackId: s.pick([null, 'rack']) });
  }

  async #leave(): Promise<void> {
    const member = this.#s.pick(this.#members);
    const restarts = member.instanceId !== null && this.#s.random.chance(0.6);
    await this.#beat(member, { memberEpoch: restarts ? LEAVE_FOR_NOW : LEAVE });
    this.#members = this.#members.filter((each) => each !== member);
    if (restarts) await this.#add(member.instanceId);
  }

  async #resubscribe(): Promise<void> {
    const s = this.#s;
    const names = [...this.#group.topics.map((topic) => topic.name), s.name('unknown')];
    for (const subscribedTopicNames of [s.some(names), this.#shared]) {
      await this.#beat(this.#members[0] as Member, { subscribedTopicNames });
      await this.#reconcile();
    }
  }

  /** One round to learn what to give up, one to give it up, and one to take what others gave up. */
  async #reconcile(): Promise<void> {
    for (let round = 0; round < 3; round++) for (const member of this.#members) await this.#beat(member);
  }

  async #beat(member: Member, change: Heartbeat = {}, mistake?: string): Promise<void> {
    const s = this.#s;
    const { clientId, version, memberId, epochs, instanceId, owned } = member;
    const request = (side: Side) => ({
      ...{ groupId: this.#group.groupId, memberId, memberEpoch: epochs.get(side) ?? JOIN, instanceId },
      topicPartitions: owned.get(side) ?? null,
      ...change,
    });
    const sent = s.send('ConsumerGroupHeartbeat', request, { version, clientId, mistake });
    const [reply] = await s.compare([sent]);
    if (mistake || reply?.errorCode !== 0) return;
    member.memberId = reply.memberId ?? memberId;
    for (const [at, side] of s.sides.entries()) {
      const { assignment, memberEpoch } = (await sent.replies[at]) as ResponseOf<'ConsumerGroupHeartbeat'>;
      epochs.set(side, memberEpoch);
      if (assignment) owned.set(side, assignment.topicPartitions);
    }
  }

  async #probe(count: number): Promise<void> {
    const s = this.#s;
    const group = this.#group;
    const steps = [...outsiderSteps(s, group), () => deleteGroups(s, group)];
    if (this.#members.length === 0) return s.repeat(count, steps);

    const asMember = () => {
      const { memberId, epochs } = s.pick(this.#members);
      const [mistake, change] = s.mistake(0.5, {
        'an unknown member': { memberId: 'stranger#' },
        'a future epoch': { memberEpoch: FUTURE_EPOCH },
        'an old epoch': { memberEpoch: JOIN },
      });
      return {
        mistake,
        member: (side: Side) => ({ memberId, memberEpoch: epochs.get(side) as number, ...change }),
      };
    };
    const commitAsMember = () => {
      const { mistake, member } = asMember();
      return s.pick([commit, commit, commitInTransaction])(
        s,
        group,
        (side) => ({ ...member(side), generationIdOrMemberEpoch: member(side).memberEpoch }),
        mistake,
      );
    };
    const fetchAsMember = () => {
      const { mistake, member } = asMember();
      return fetchOffsets(s, group, member, mistake);
    };
    const beatWrongly = () => {
      const member = s.pick(this.#members);
      const newcomer = { ...this.#joining(), memberId: 'stranger#', instanceId: null };
      const [mistake, change] = s.mistake<Heartbeat>(1, {
        'an unknown member': { memberId: 'stranger#', instanceId: null },
        'an unknown member leaving': { memberId: 'stranger#', instanceId: null, memberEpoch: LEAVE },
        'an unknown group': { groupId: s.name('unknown') },
        'an empty group id': { groupId: '' },
        'no member id': { memberId: '' },
        'a future epoch': { memberEpoch: FUTURE_EPOCH },
        'a negative epoch': { memberEpoch: -3 },
        'an empty instance id': { instanceId: '' },
        'an empty rack': { rackId: '' },
        'leaving for now with no instance': { memberEpoch: LEAVE_FOR_NOW, instanceId: null },
        'joining with no timeout': { ...newcomer, rebalanceTimeoutMs: -1 },
        'joining with no subscription': { ...newcomer, subscribedTopicNames: null },
        'joining with null partitions': { ...newcomer, topicPartitions: null },
        'an unknown assignor': { ...newcomer, serverAssignor: 'lottery' },
        ...(member.version > 0 && { 'a malformed pattern': { subscribedTopicRegex: '(' } }),
        ...(member.instanceId && {
          'an instance in use': { ...newcomer, instanceId: member.instanceId },
          "another member's instance": { memberId: 'stranger#' },
        }),
      });
      return this.#beat(member, change, mistake);
    };
    await s.repeat(count, [
      ...steps,
      commitAsMember,
      commitAsMember,
      fetchAsMember,
      beatWrongly,
      beatWrongly,
      beatWrongly,
    ]);
  }
}
