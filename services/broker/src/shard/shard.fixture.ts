import { Connection } from '@tailrace/connection';
import { Simulation } from '@tailrace/platform/simulated';
import { decodeDeliver, decodeProduceReply, encodeProduceRequest, FrameType } from '@tailrace/protocol';
import { buildBatch } from '@tailrace/records';
import { Credit, DataCalls, encodeMessage, MetadataUpdate } from '@tailrace/rpc';
import { DataDirectory, DEFAULT_STORAGE_LIMITS } from '@tailrace/storage';
import { pino } from 'pino';
import { Shard } from './shard.js';

export const TOPIC_ID = 'ab'.repeat(16);
export const LIMITS = {
  ...DEFAULT_STORAGE_LIMITS,
  journalFileBytes: 2 ** 20,
  bufferBytes: 2 ** 18,
  chunkBytes: 2 ** 16,
};

export function batchOf(valueBytes, options = {}) {
  return buildBatch([{ value: Buffer.alloc(valueBytes), timestamp: 1 }], { compression: 'none', ...options });
}

export function topicUpdate({ leaderEpoch = 1, leader = 1, config = {} } = {}) {
  const replicas = [{ brokerId: 1, shard: 0 }];
  return {
    topics: [{ id: TOPIC_ID, name: 'orders', partitionCount: 2, config }],
    partitions: [0, 1].map((partition) => ({
      topicId: TOPIC_ID,
      partition,
      replicas,
      leader,
      leaderEpoch,
      partitionEpoch: leaderEpoch,
      inSync: [1],
      minInSync: 1,
    })),
  };
}

/** A shard on a simulated machine, with the test as its controller. */
export class ShardRig {
  logged = [];
  failures = [];
  reports = [];
  /** What the shard's configuration has beside the usual. */
  config = {};
  #runs = 0;

  constructor(brokerId = 1, simulation = new Simulation(1)) {
    this.brokerId = brokerId;
    this.simulation = simulation;
    this.address = { host: `broker-${brokerId}`, port: 9092 };
    this.machine = simulation.machine(this.address.host);
    this.clientProcess = simulation.machine('client').start();
  }

  static async start(update, config = {}) {
    const rig = new ShardRig();
    rig.config = config;
    await rig.start(update);
    return rig;
  }

  run(work) {
    return this.simulation.run(work);
  }

  async start(update = topicUpdate()) {
    const platform = this.machine.start();
    const directory = await this.run(
      DataDirectory.open({
        ...platform,
        path: '/data',
        brokerId: this.brokerId,
        defaultShards: 1,
        limits: LIMITS,
      }),
    );
    const config = {
      brokerId: this.brokerId,
      shard: 0,
      shards: 1,
      ...this.address,
      folders: directory.shardFolders(0),
      limits: LIMITS,
      catchUpBytesPerSecond: 1e6,
      security: this.security,
      ...this.config,
    };
    const logger = pino({ level: 'warn' }, { write: (line) => this.logged.push(JSON.parse(line).msg) });
    this.shard = new Shard(config, platform, logger, {
      fail: (error) => this.failures.push(error),
      report: async (report) => void this.reports.push(report),
    });
    await this.run(this.shard.start());
    await this.apply({ snapshot: true, ...update });
    await this.shard.join({
      clusterId: 'c',
      brokerEpoch: ++this.#runs,
      adminAddresses: { main: [], external: [] },
    });
  }

  apply(update) {
    return this.run(this.shard.apply(MetadataUpdate.fromPartial(update)));
  }

  async connect(requestTimeoutMs = 600_000) {
    const frames = [];
    const settings = { platform: this.clientProcess, connectTimeoutMs: 5000, requestTimeoutMs };
    const onPush = (frame) => frames.push(decodeDeliver(frame.body));
    const connection = await this.run(Connection.open(this.address, settings, { onPush }));
    const limits = { minBytes: 1, maxWaitMs: 0, maxBytes: 1e6, maxPartitionBytes: 1e6 };
    return {
      connection,
      frames,
      produce: async (batches, { acks = 'all', partition = 0, leaderEpoch = 1 } = {}) => {
        const entries = batches.map((batch) => ({ topicId: TOPIC_ID, partition, leaderEpoch, batch }));
        const reply = await connection.request(FrameType.produce, encodeProduceRequest({ acks, entries }));
        return decodeProduceReply(reply).map(({ baseOffset, error }) =>
          error ? [baseOffset, error.code] : baseOffset,
        );
      },
      subscribe: (offsets, changed = {}) => {
        const add = offsets.map((offset, partition) => ({
          streamId: partition,
          topicId: TOPIC_ID,
          partition,
          leaderEpoch: 1,
          offset,
        }));
        const request = { limits: { ...limits, ...changed }, removeStreamIds: [], add };
        return this.run(connection.call(DataCalls.subscribe, request));
      },
      offsets: async (leaderEpoch, startOnly) => {
        const request = { partitions: [{ topicId: TOPIC_ID, partition: 0, leaderEpoch, startOnly }] };
        return (await this.run(connection.call(DataCalls.offsets, request))).partitions[0];
      },
      grant: (bytes) => connection.notify(FrameType.credit, [encodeMessage(Credit, { bytes })]),
    };
  }

  /** A socket that speaks no protocol, and drops what it receives. */
  async rawSocket() {
    const raw = { closed: false };
    const space = Buffer.alloc(65_536);
    const receiver = {
      space: () => space,
      received() {},
      closed: () => {
        raw.closed = true;
      },
    };
    raw.socket = await this.run(this.clientProcess.network.connect(this.address, () => receiver));
    return raw;
  }
}
