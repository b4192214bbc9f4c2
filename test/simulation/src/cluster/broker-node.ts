import { Broker } from '@tailrace/broker';
import { Shard } from '@tailrace/broker/shard';
import { withStragglers } from '@tailrace/checker';
import { TailraceError } from '@tailrace/errors';
import type { SimulatedProcess } from '@tailrace/platform/simulated';
import { FrameType } from '@tailrace/protocol';
import { AdminServiceDefinition, type Control, ControlServiceDefinition } from '@tailrace/rpc';
import type { Logger } from 'pino';
import type { Cluster } from './cluster.js';
import { ADMIN_PORT, CONTROL_PORT } from './controller-node.js';
import { Node, type Program } from './node.js';
import { connect } from './rpc-client.js';

export const BROKER_PORT = 9092;
export const DATA_DIRECTORY = '/data';

const DISK_FULL = /DISK_FULL|ENOSPC/;
const TOLD_TO_STOP = new TailraceError('CLOSED', 'The broker was told to stop while it was starting.');

export class BrokerNode extends Node {
  readonly id: number;
  /** Bytes were flipped on its disk. Nothing reads an idle follower's segments, so they may stay that way. */
  isDamaged = false;
  wasWiped = false;
  readonly #cluster: Cluster;
  /** It has started from its present data directory. */
  #hasServed = false;

  constructor(cluster: Cluster, id: number) {
    super(cluster.world, `broker-${id}`);
    this.id = id;
    this.#cluster = cluster;
    this.machine.drive.latencyMs = cluster.world.plan.diskLatencyMs;
  }

  emptyDirectory(): void {
    const { drive } = this.machine;
    if (drive.listFiles('/').length > 0) drive.remove(DATA_DIRECTORY);
    this.#hasServed = false;
  }

  /** A full disk may stop a broker only from making its files: at first, or after it has set damaged ones aside. */
  protected override explains(line: string): boolean {
    return super.explains(line) || (DISK_FULL.test(line) && (!this.#hasServed || this.isDamaged));
  }

  protected run(process: SimulatedProcess, logger: Logger): Program {
    const { world, durability, echo, metadata, moments } = this.#cluster;
    const { shards, limits, catchUpBytesPerSecond } = world.plan;
    const platform = withStragglers(
      { ...process, disk: durability.watch(this.id, process.disk) },
      {
        courier: echo,
        onRequest(frameType) {
          moments.happen(frameType === FrameType.transactionMark ? 'marker sent' : 'enlistment sent');
          return world.healed ? 0 : (world.plan.bank?.mishapShare ?? 0);
        },
      },
    );
    const addresses = this.#cluster.controllerAddresses(CONTROL_PORT);
    const remote = connect(ControlServiceDefinition, { world, process, addresses, echo });
    const control: Control = {
      ...remote,
      async *followMetadata(request, options) {
        for await (const response of remote.followMetadata(request, options)) {
          if (response.update) metadata.hear(response.update);
          yield response;
        }
      },
    };
    const stopping = new AbortController();
    const started = Broker.start(
      {
        id: this.id,
        dataDirectory: DATA_DIRECTORY,
        host: this.name,
        port: BROKER_PORT,
        control,
        admin: connect(AdminServiceDefinition, {
          world,
          process,
          addresses: this.#cluster.controllerAddresses(ADMIN_PORT),
          echo,
        }),
        adminAddresses: [],
        catchUpBytesPerSecond,
        logger,
        signal: stopping.signal,
      },
      {
        platform,
        defaultShards: shards,
        hostname: this.name,
        limits: () => limits,
        createShard: (config, shardLogger, host) => new Shard(config, platform, shardLogger, host),
      },
    );
    return {
      stopped: started.then(
        (broker) => {
          this.#hasServed = true;
          return broker.stopped;
        },
        (error) => {
          if (error !== TOLD_TO_STOP) throw error;
        },
      ),
      close() {
        stopping.abort(TOLD_TO_STOP);
        started.then((broker) => broker.close()).catch(() => {});
      },
    };
  }
}
