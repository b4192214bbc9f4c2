import { Simulation } from '@tailrace/platform/simulated';
import { decodeProduceReply, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import { DataCalls, TRANSACTIONS_TOPIC, TransactionOutcome, TransactionState } from '@tailrace/rpc';
import { batchOf, ShardRig, TOPIC_ID } from '../shard/shard.fixture.js';

export const ID = 'payments';
export const TIMEOUT_MS = 20_000;
const TRANSACTIONS_ID = '77'.repeat(16);
const BROKER_IDS = [1, 2, 3];

const nameIn = (values, value) =>
  Object.keys(values)
    .find((name) => values[name] === value)
    .replace(/^TRANSACTION_[A-Z]+_/, '');

function partitionOf(topicId, partition, leader) {
  const replicas = BROKER_IDS.map((brokerId) => ({ brokerId, shard: 0 }));
  return {
    topicId,
    partition,
    replicas,
    leader,
    leaderEpoch: 1,
    partitionEpoch: 1,
    inSync: BROKER_IDS,
    minInSync: 2,
  };
}

/** Three real shards, with the test as their controller. Broker 1 coordinates, and 1 and 2 each lead a partition. */
export class TransactionCluster {
  simulation = new Simulation(1);
  brokers = Object.fromEntries(BROKER_IDS.map((id) => [id, new ShardRig(id, this.simulation)]));
  coordinator = partitionOf(TRANSACTIONS_ID, 0, 1);
  orders = [partitionOf(TOPIC_ID, 0, 1), partitionOf(TOPIC_ID, 1, 2)];
  version = 1;
  #connections = new Map();

  static async start() {
    const cluster = new TransactionCluster();
    for (const id of BROKER_IDS) {
      await cluster.brokers[id].start(cluster.#update());
      cluster.#connections.set(id, (await cluster.brokers[id].connect()).connection);
    }
    await cluster.wait(300);
    return cluster;
  }

  run(work) {
    return this.simulation.run(work);
  }

  wait(durationMs) {
    return this.simulation.runFor(durationMs);
  }

  async outcomeAfter(durationMs, promise) {
    await this.wait(durationMs);
    return Promise.race([promise, 'waiting']);
  }

  async publish(update = {}, told = BROKER_IDS) {
    this.version++;
    for (const id of told) await this.brokers[id].apply({ ...this.#update(), ...update });
  }

  async change(partition, state, told = BROKER_IDS) {
    Object.assign(partition, state, { partitionEpoch: partition.partitionEpoch + 1 });
    await this.publish({}, told);
  }

  async elect(partition, leader, told = BROKER_IDS) {
    await this.change(partition, { leader, leaderEpoch: partition.leaderEpoch + 1, inSync: told }, told);
    await this.wait(300);
  }

  /** Returns the function that heals it. */
  cutOff(id) {
    const others = BROKER_IDS.filter((other) => other !== id);
    const heals = others.map((other) => this.brokers[id].machine.partitionTo(this.brokers[other].machine));
    return () => heals.map((heal) => heal());
  }

  /** Gives the reply or the code of the error. No time passes until the caller lets it. */
  send(name, request, brokerId = this.coordinator.leader) {
    const call = DataCalls[name];
    const reply = this.#connections
      .get(brokerId)
      .call(call, call.request.fromPartial({ transactionalId: ID, ...request }));
    return reply.catch((error) => error.code);
  }

  call(name, request, brokerId) {
    return this.run(this.send(name, request, brokerId));
  }

  async init(instance = 'first', request = {}) {
    const reply = await this.call('transactionInit', { instance, timeoutMs: TIMEOUT_MS, ...request });
    return reply.producer ?? reply;
  }

  async sendEnd(producer, commit, request = {}) {
    const reply = await this.send('transactionEnd', { producer, commit, ...request });
    return reply.next ? { next: reply.next, outcome: nameIn(TransactionOutcome, reply.outcome) } : reply;
  }

  end(producer, commit, request) {
    return this.run(this.sendEnd(producer, commit, request));
  }

  async state() {
    const reply = await this.call('transactionInspect');
    return reply.producer ? nameIn(TransactionState, reply.state) : reply;
  }

  /** Gives the batch's result as it is decoded. */
  async sendBatch(
    partition,
    batch,
    { acks = 'all', transactionalId, expectedOffset, at = this.orders[partition] } = {},
  ) {
    const entries = [{ topicId: TOPIC_ID, partition, leaderEpoch: at.leaderEpoch, batch, expectedOffset }];
    const body = encodeProduceRequest({ acks, transactionalId, entries });
    return decodeProduceReply(await this.#connections.get(at.leader).request(FrameType.produce, body))[0];
  }

  /** Gives the offset or the code of the error. */
  async sendWrite({ producerId, epoch: producerEpoch }, partition, { baseSequence = 0, ...options } = {}) {
    const batch = batchOf(10, { producerId, producerEpoch, baseSequence, transactional: true });
    const { error, baseOffset } = await this.sendBatch(partition, batch, { transactionalId: ID, ...options });
    return error?.code ?? baseOffset;
  }

  write(producer, partition, options) {
    return this.run(this.sendWrite(producer, partition, options));
  }

  /** The last stable offset and the high watermark. */
  async ends(partition) {
    const { leader, leaderEpoch } = this.orders[partition];
    const request = { partitions: [{ topicId: TOPIC_ID, partition, leaderEpoch }] };
    const [{ stableOffset, endOffset }] = (await this.call('offsets', request, leader)).partitions;
    return [stableOffset ?? endOffset, endOffset];
  }

  #update() {
    return {
      version: this.version,
      brokers: BROKER_IDS.map((id) => ({
        id,
        epoch: 1,
        live: true,
        shards: [{ main: this.brokers[id].address }],
      })),
      topics: [
        {
          id: TRANSACTIONS_ID,
          name: TRANSACTIONS_TOPIC,
          partitionCount: 1,
          config: { 'cleanup.policy': 'compact' },
        },
        ...(this.orders.length > 0
          ? [{ id: TOPIC_ID, name: 'orders', partitionCount: this.orders.length }]
          : []),
      ],
      partitions: [this.coordinator, ...this.orders],
    };
  }
}
