import { Simulation } from '@tailrace/platform/simulated';
import { ShardRig, TOPIC_ID } from '../shard/shard.fixture.js';

/** Three brokers that hold one partition, with the test as their controller. */
export class Trio {
  simulation = new Simulation(1);
  brokers = Object.fromEntries([1, 2, 3].map((id) => [id, new ShardRig(id, this.simulation)]));
  config = {};
  brokerEpochs = { 1: 1, 2: 1, 3: 1 };
  state = {
    topicId: TOPIC_ID,
    partition: 0,
    replicas: [1, 2, 3].map((brokerId) => ({ brokerId, shard: 0 })),
    leader: 1,
    leaderEpoch: 1,
    partitionEpoch: 1,
    inSync: [1, 2, 3],
    minInSync: 2,
  };

  static async start(state = {}, config = {}, shardConfig = {}) {
    const trio = new Trio();
    Object.assign(trio.state, state);
    trio.config = config;
    for (const broker of Object.values(trio.brokers)) broker.config = shardConfig;
    for (const broker of Object.values(trio.brokers)) await broker.start(trio.#update());
    await trio.simulation.runFor(300);
    return trio;
  }

  /** Only the brokers in `told` hear of it. */
  async change(state, told = [1, 2, 3]) {
    Object.assign(this.state, state, { partitionEpoch: this.state.partitionEpoch + 1 });
    for (const id of told) await this.brokers[id].apply(this.#update());
  }

  /** Starts a broker again. The others hear of its new run with the next change. */
  async restart(id) {
    this.brokerEpochs[id]++;
    await this.brokers[id].start(this.#update());
  }

  /** Returns the function that heals it. */
  cutOff(id, others = [1, 2, 3].filter((other) => other !== id)) {
    const heals = others.map((other) => this.brokers[id].machine.partitionTo(this.brokers[other].machine));
    return () => heals.map((heal) => heal());
  }

  async outcomeAfter(durationMs, promise) {
    await this.simulation.runFor(durationMs);
    return Promise.race([promise, 'waiting']);
  }

  segments(id) {
    return this.brokers[id].machine.drive.listFiles('/data').filter((path) => path.endsWith('.log'));
  }

  async storedBytes(id) {
    await this.simulation.runFor(3000);
    const { drive } = this.brokers[id].machine;
    return Buffer.concat(this.segments(id).map((path) => drive.readFile(path))).toString('base64');
  }

  lastReport(id) {
    return this.brokers[id].reports.at(-1);
  }

  #update() {
    return {
      brokers: Object.values(this.brokers).map(({ brokerId, address }) => ({
        id: brokerId,
        epoch: this.brokerEpochs[brokerId],
        live: true,
        shards: [{ main: address }],
      })),
      topics: [{ id: TOPIC_ID, name: 'orders', partitionCount: 1, config: this.config }],
      partitions: [this.state],
    };
  }
}
