import { fromWireError } from '@tailrace/errors';
import { Simulation } from '@tailrace/platform/simulated';
import { DataCalls, GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { ShardRig } from '../shard/shard.fixture.js';

export const GROUPS_ID = '99'.repeat(16);
const TRANSACTIONS_ID = '88'.repeat(16);
export const GROUP = 'billing';
export const SESSION_MS = 6000;
export const RELEASE_MS = 20_000;

export function idOf(name) {
  return Buffer.from(name).toString('hex').padStart(32, '0');
}

/** Real shards that hold the one partition of the internal topic, with the test as their controller. */
export class GroupCluster {
  simulation = new Simulation(1);
  /** Partition counts by name. */
  topics = { orders: 4 };
  config = { 'cleanup.policy': 'compact', 'max.message.bytes': String(2 ** 25) };
  #connections = new Map();

  static async start({ size = 1, topics, config, hasTransactions } = {}) {
    const cluster = new GroupCluster();
    const ids = Array.from({ length: size }, (_, index) => index + 1);
    cluster.topics = topics ?? cluster.topics;
    Object.assign(cluster.config, config);
    cluster.brokers = Object.fromEntries(ids.map((id) => [id, new ShardRig(id, cluster.simulation)]));
    cluster.state = {
      topicId: GROUPS_ID,
      partition: 0,
      replicas: ids.map((brokerId) => ({ brokerId, shard: 0 })),
      leader: 1,
      leaderEpoch: 1,
      partitionEpoch: 1,
      inSync: ids,
      minInSync: Math.min(size, 2),
    };
    if (hasTransactions)
      cluster.transactionsState = { ...cluster.state, topicId: TRANSACTIONS_ID, leader: size };
    for (const id of ids) await cluster.startBroker(id);
    await cluster.wait(300);
    return cluster;
  }

  async startBroker(id) {
    await this.brokers[id].start(this.#update());
    this.#connections.set(id, (await this.brokers[id].connect()).connection);
  }

  run(work) {
    return this.simulation.run(work);
  }

  wait(durationMs) {
    return this.simulation.runFor(durationMs);
  }

  /** The reply, the code of the error, or 'waiting'. */
  async outcomeAfter(durationMs, promise) {
    const outcome = promise.catch((error) => error.code);
    await this.wait(durationMs);
    return Promise.race([outcome, 'waiting']);
  }

  /** Only the brokers in `told` hear of it. */
  async publish(update = {}, told = Object.keys(this.brokers)) {
    for (const id of told) await this.brokers[id].apply({ ...this.#update(), ...update });
  }

  async change(state, told) {
    Object.assign(this.state, state, { partitionEpoch: this.state.partitionEpoch + 1 });
    await this.publish({}, told);
  }

  async elect(leader, state = {}, told = undefined) {
    await this.change({ leader, leaderEpoch: this.state.leaderEpoch + 1, ...state }, told);
    await this.wait(300);
  }

  /** Returns the function that heals it. */
  cutOff(id) {
    const others = Object.values(this.brokers).filter(({ brokerId }) => brokerId !== id);
    const heals = others.map(({ machine }) => this.brokers[id].machine.partitionTo(machine));
    return () => heals.map((heal) => heal());
  }

  /** No time passes until the caller lets it. */
  send(name, request, brokerId = this.state.leader) {
    const call = DataCalls[name];
    return this.#connections.get(brokerId).call(call, call.request.fromPartial({ group: GROUP, ...request }));
  }

  call(name, request, brokerId) {
    return this.run(this.send(name, request, brokerId));
  }

  async logEnd() {
    const { leader, leaderEpoch } = this.state;
    const request = { partitions: [{ topicId: GROUPS_ID, partition: 0, leaderEpoch }] };
    return (await this.call('offsets', request, leader)).partitions[0].endOffset;
  }

  async committed(group = GROUP) {
    const { partitions } = await this.call('groupInspect', { group });
    return Object.fromEntries(
      partitions.flatMap((each) =>
        each.committed ? [[`${each.topic}/${each.partition}`, each.committed.offset]] : [],
      ),
    );
  }

  async memberIds() {
    return (await this.call('groupInspect')).members.map(({ memberId }) => memberId);
  }

  member(id, terms = {}) {
    return new ScriptedMember(this, id, terms);
  }

  async join(id, terms) {
    const member = this.member(id, terms);
    await member.beat();
    return member;
  }

  /** Keeps the members alive, and lets go of nothing that they have not released already. */
  async keepAlive(members, durationMs) {
    const endMs = this.simulation.clock.monotonic() + durationMs;
    while (this.simulation.clock.monotonic() < endMs)
      await this.run(Promise.all(members.map((each) => each.send())));
  }

  /** Has the members let go of all that is taken from them, until nothing changes. */
  async settle(members) {
    const epochs = () => members.map(({ epoch }) => epoch).join();
    for (let before = ''; before !== epochs(); ) {
      before = epochs();
      for (const member of members) member.releasedEpoch = member.epoch;
      await this.run(Promise.all(members.map((member) => member.send())));
    }
  }

  #update() {
    const topics = Object.entries(this.topics).map(([name, partitionCount]) => ({
      id: idOf(name),
      name,
      partitionCount,
    }));
    const { config, transactionsState } = this;
    if (transactionsState)
      topics.push({ id: TRANSACTIONS_ID, name: TRANSACTIONS_TOPIC, partitionCount: 1, config });
    return {
      brokers: Object.values(this.brokers).map(({ brokerId, address }) => ({
        id: brokerId,
        epoch: 1,
        live: true,
        shards: [{ main: address }],
      })),
      topics: [{ id: GROUPS_ID, name: GROUPS_TOPIC, partitionCount: 1, config }, ...topics],
      partitions: transactionsState ? [this.state, transactionsState] : [this.state],
    };
  }
}

/** A member that sends a request only when told to. */
class ScriptedMember {
  epoch = 0;
  releasedEpoch = 0;
  grants = [];
  #sequence = 0;

  constructor(cluster, id, { group = GROUP, ...terms }) {
    this.cluster = cluster;
    this.id = id;
    this.group = group;
    this.terms = { topics: ['orders'], sessionTimeoutMs: SESSION_MS, releaseTimeoutMs: RELEASE_MS, ...terms };
  }

  get partitions() {
    return this.grants.map(({ topic, partition }) => `${topic}/${partition}`).sort();
  }

  async send(request = {}) {
    const { group, id: memberId, epoch: knownEpoch, releasedEpoch, terms } = this;
    const reply = await this.cluster.send('groupHeartbeat', {
      group,
      memberId,
      knownEpoch,
      releasedEpoch,
      terms,
      ...request,
    });
    this.epoch = reply.memberEpoch;
    this.grants = reply.assignment?.grants ?? this.grants;
    return reply;
  }

  beat(request) {
    return this.cluster.run(this.send(request));
  }

  commitRequest(offset, grants = this.grants, sequence = ++this.#sequence) {
    const partitions = grants.map((grant) => ({ ...grant, grantEpoch: grant.epoch, position: { offset } }));
    return { group: this.group, memberId: this.id, sequence, partitions };
  }

  /** Gives 'ok' or a code for each grant. */
  async sendCommit(offset, grants, sequence) {
    const reply = await this.cluster.send('groupCommit', this.commitRequest(offset, grants, sequence));
    return reply.partitions.map(({ failure }) => (failure ? fromWireError(failure).code : 'ok'));
  }

  commit(offset, grants, sequence) {
    return this.cluster.run(this.sendCommit(offset, grants, sequence));
  }
}
