import { consumerAssignment, consumerSubscription, KafkaError } from '@tailrace/kafka-protocol';
import { until } from '../kafka-broker.js';
import type { Sent, Sequence } from '../sequence.js';
import {
  commit,
  commitInTransaction,
  deleteGroups,
  type Group,
  groupOf,
  outsiderSteps,
} from './group-steps.js';
import { createTopic, type Topic } from './known-topics.js';

/** Longer than any run, so that nobody is dropped by the clock. */
const TIMEOUTS = { sessionTimeoutMs: 600_000, rebalanceTimeoutMs: 600_000 };
const MAX_MEMBERS = 3;
const FIRST_STATIC_VERSION = 5;

interface Member {
  readonly clientId: string;
  readonly groupInstanceId: string | null;
  memberId: string;
  protocols: { name: string; metadata: Buffer }[];
}

/** Members come, go and restart. Each phase of each rebalance gets requests from them and from outsiders. */
export async function classicGroups(s: Sequence): Promise<void> {
  const topics = [await createTopic(s, 'a', 2), await createTopic(s, 'b', 1)];
  await new ClassicGroup(s, await groupOf(s, topics)).run();
}

class ClassicGroup {
  readonly #s: Sequence;
  readonly #group: Group;
  readonly #protocolType: string;
  /** The leader comes first. */
  #members: Member[] = [];
  #memberCount = 0;
  #generationId = 0;
  #protocolName: string | null = null;

  constructor(s: Sequence, group: Group) {
    this.#s = s;
    this.#group = group;
    this.#protocolType = s.pick(['consumer', 'consumer', 'connect']);
  }

  async run(): Promise<void> {
    const s = this.#s;
    for (let round = 0; round < 8; round++) {
      const changes = this.#members.length < MAX_MEMBERS ? [() => this.#add(), () => this.#add()] : [];
      if (this.#members.length > 0)
        changes.push(
          () => this.#rejoin(),
          () => this.#leave(),
        );
      await s.pick(changes)();
      await this.#probe(5);
    }
  }

  /** All prefer the same protocol, since Kafka breaks a tie by hash order. */
  #someProtocols(): Member['protocols'] {
    const s = this.#s;
    const topics = s.some(this.#group.topics).map((topic) => topic.name);
    const metadata = consumerSubscription.encode(s.random.below(4), { topics, userData: s.random.bytes(2) });
    return s.pick([['range'], ['sticky', 'range']]).map((name) => ({ name, metadata }));
  }

  async #add(): Promise<void> {
    const clientId = `member${++this.#memberCount}`;
    const groupInstanceId = this.#s.random.chance(0.4) ? `instance-of-${clientId}` : null;
    const member = { clientId, groupInstanceId, memberId: '', protocols: this.#someProtocols() };
    const version = this.#joinVersion(member);
    if (version >= 4 && !groupInstanceId) {
      const [reply] = await this.#s.compare([this.#sendJoin(member, version)]);
      member.memberId = reply?.memberId as string;
    }
    this.#members.push(member);
    await this.#join(member, version);
  }

  /** As it was, with another subscription, or as a static member that has restarted. */
  async #rejoin(): Promise<void> {
    const s = this.#s;
    const member = s.pick(this.#members);
    const { memberId } = member;
    if (s.random.chance(0.4)) member.protocols = this.#someProtocols();
    if (member.groupInstanceId && s.random.chance(0.7)) member.memberId = '';
    await this.#join(member, this.#joinVersion(member));
    if (member.memberId === memberId) return;
    const request = { ...this.#identity(member), memberId };
    await s.call('Heartbeat', request, { mistake: 'a replaced static member' });
  }

  async #leave(): Promise<void> {
    const s = this.#s;
    // Kafka picks the next leader by hash order, so the leader stays while there is a choice.
    const member = s.pick(this.#members.slice(this.#members.length > 2 ? 1 : 0));
    const { groupId, memberId, groupInstanceId } = this.#identity(member);
    const entry = { memberId: groupInstanceId && s.random.chance(0.5) ? '' : memberId, groupInstanceId };
    await s.call('LeaveGroup', { groupId, memberId, members: [entry] });
    this.#members = this.#members.filter((each) => each !== member);
    if (this.#members.length > 0) await this.#rebalance(new Map());
  }

  async #join(member: Member, version: number): Promise<void> {
    const sent = this.#sendJoin(member, version);
    if (this.#members.length === 1 || (await this.#startsRebalance(sent))) {
      return this.#rebalance(new Map([[member, sent]]));
    }
    await this.#takeJoins(new Map([[member, sent]]));
    await this.#s.compare([this.#sendSync(member)]);
  }

  /** Waits until each broker has either answered the join or begun to wait for the other members. */
  async #startsRebalance(sent: Sent<'JoinGroup'>): Promise<boolean> {
    const [kafka, tailrace] = await Promise.all(
      this.#s.sides.map(async (side, at) => {
        let answered = false;
        void sent.replies[at]?.then(() => (answered = true));
        await until(async () => {
          const { groups } = await side.ask('DescribeGroups', { groups: [this.#group.groupId] }, 5);
          return answered || groups[0]?.groupState === 'PreparingRebalance';
        });
        return !answered;
      }),
    );
    if (kafka === tailrace) return kafka as boolean;
    throw new Error(
      `Only ${kafka ? 'Kafka' : 'Tailrace'} rebalances on JoinGroup v${sent.version} ${JSON.stringify(sent.request)}`,
    );
  }

  async #rebalance(joins: Map<Member, Sent<'JoinGroup'>>): Promise<void> {
    const late = this.#members.filter((member) => !joins.has(member));
    this.#s.situation = 'members are rejoining';
    if (late.length > 0) await this.#probe(4, late);
    this.#s.situation = undefined;
    for (const member of late) joins.set(member, this.#sendJoin(member, this.#joinVersion(member)));
    await this.#takeJoins(joins);
    await this.#probe(3, this.#members, false);
    await this.#s.compare(this.#members.toReversed().map((member) => this.#sendSync(member)));
  }

  async #takeJoins(joins: Map<Member, Sent<'JoinGroup'>>): Promise<void> {
    const replies = await this.#s.compare([...joins.values()]);
    for (const [index, member] of [...joins.keys()].entries()) {
      const reply = replies[index];
      if (reply?.errorCode !== KafkaError.NONE) throw new Error(`Kafka refused a join: ${reply?.errorCode}`);
      member.memberId = reply.memberId;
      this.#generationId = reply.generationId;
      this.#protocolName = reply.protocolName;
    }
  }

  #joinVersion({ groupInstanceId }: Member): number {
    return this.#s.version('JoinGroup', groupInstanceId ? FIRST_STATIC_VERSION : 0);
  }

  #identity({ memberId, groupInstanceId }: Member) {
    return { groupId: this.#group.groupId, generationId: this.#generationId, memberId, groupInstanceId };
  }

  #joinRequest(member: Member) {
    return {
      ...this.#identity(member),
      ...TIMEOUTS,
      protocolType: this.#protocolType,
      protocols: member.protocols,
    };
  }

  #sendJoin(member: Member, version: number): Sent<'JoinGroup'> {
    return this.#s.send('JoinGroup', this.#joinRequest(member), { version, clientId: member.clientId });
  }

  #sendSync(member: Member, change = {}, mistake?: string): Sent<'SyncGroup'> {
    const s = this.#s;
    const assignedPartitions = (index: number) => [
      { topic: (this.#group.topics[0] as Topic).name, partitions: [index] },
    ];
    const assignments = (member === this.#members[0] ? s.some(this.#members) : []).map(
      ({ memberId }, index) => ({
        memberId,
        assignment: consumerAssignment.encode(0, { assignedPartitions: assignedPartitions(index) }),
      }),
    );
    const protocol = { protocolType: this.#protocolType, protocolName: this.#protocolName };
    const request = { ...this.#identity(member), ...protocol, assignments, ...change };
    const version = s.version('SyncGroup', mistake ? 5 : 0);
    return s.send('SyncGroup', request, { mistake, version, clientId: member.clientId });
  }

  /** Requests that are answered at once and leave the membership alone. A sync is not, between join and assignment. */
  async #probe(count: number, idle = this.#members, maySync = true): Promise<void> {
    const s = this.#s;
    const steps: (() => Promise<unknown>)[] = outsiderSteps(s, this.#group);
    if (idle.length === 0) return s.repeat(count, [...steps, () => deleteGroups(s, this.#group)]);

    const wrongMembers = {
      'an unknown member': { memberId: 'stranger#', groupInstanceId: null },
      'an unknown group': { groupId: s.name('unknown') },
      'an empty group id': { groupId: '' },
    };
    const wrongIdentities = {
      ...wrongMembers,
      'an old generation': { generationId: this.#generationId - 1 },
      'a future generation': { generationId: this.#generationId + 1 },
      'an unknown instance': { groupInstanceId: 'stranger' },
      "another member's instance": { memberId: 'stranger#' },
    };
    const heartbeat = () => {
      const [mistake, change] = s.mistake(0.6, wrongIdentities);
      return s.call('Heartbeat', { ...this.#identity(s.pick(idle)), ...change }, { mistake });
    };
    const commitAsMember = () => {
      const { 'an empty group id': _, ...wrong } = wrongIdentities;
      const [mistake, change] = s.mistake(0.5, wrong);
      const identity = { ...this.#identity(s.pick(idle)), ...change };
      return s.pick([commit, commit, commitInTransaction])(
        s,
        this.#group,
        () => ({ ...identity, generationIdOrMemberEpoch: identity.generationId }),
        mistake,
      );
    };
    const sync = () => {
      const [mistake, change] = s.mistake(maySync ? 0.7 : 1, {
        ...wrongIdentities,
        'another protocol type': { protocolType: 'other' },
        'another protocol': { protocolName: 'other' },
      });
      return s.compare([this.#sendSync(s.pick(idle), change, mistake)]);
    };
    const joinWrongly = () => {
      const newcomer = { memberId: '', groupInstanceId: null };
      const [mistake, change] = s.mistake<object>(1, {
        ...wrongMembers,
        "another member's instance": { memberId: 'stranger#' },
        'a short session': { ...newcomer, sessionTimeoutMs: 1 },
        'a long session': { ...newcomer, sessionTimeoutMs: 2 ** 30 },
        'another protocol type': { ...newcomer, protocolType: 'other' },
        'no protocol type': { ...newcomer, protocolType: '' },
        'no protocols': { ...newcomer, protocols: [] },
        'no protocol in common': { ...newcomer, protocols: [{ name: 'other', metadata: Buffer.alloc(0) }] },
      });
      return s.call('JoinGroup', { ...this.#joinRequest(s.pick(idle)), ...change }, { mistake });
    };
    const leaveWrongly = () => {
      const [mistake, change] = s.mistake<object>(1, {
        ...wrongMembers,
        'an unknown instance': { groupInstanceId: 'stranger' },
        "another member's instance": {},
      });
      const request = { ...this.#identity(s.pick(idle)), memberId: 'stranger#', ...change };
      return s.call('LeaveGroup', { ...request, members: [request] }, { mistake });
    };
    const remove = () => deleteGroups(s, this.#group);
    await s.repeat(count, [
      ...steps,
      remove,
      heartbeat,
      heartbeat,
      commitAsMember,
      commitAsMember,
      sync,
      joinWrongly,
      joinWrongly,
      leaveWrongly,
    ]);
  }
}
