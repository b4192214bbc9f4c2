import type { Workload } from '@tailrace/checker';
import type { ErrorCode } from '@tailrace/errors';
import type { DiskCall, Machine } from '@tailrace/platform/simulated';
import type { Partition } from '@tailrace/rpc';
import type { SideTopic } from '../checks/side-topic.js';
import type { BrokerNode } from '../cluster/broker-node.js';
import type { Cluster } from '../cluster/cluster.js';
import type { Node } from '../cluster/node.js';
import type { World } from '../world.js';

/** Resolves when the fault has ended. */
export type Fault = (stage: Stage) => Promise<unknown>;

/** What faults act on, and the choices that they share. */
export class Stage {
  readonly world: World;
  readonly cluster: Cluster;
  readonly workload: Workload;
  readonly sideTopic: SideTopic;
  /** The errors, besides retriable ones, that clients may get from now on. */
  readonly clientErrors: Set<ErrorCode>;
  /** Faults that must not overlap with themselves, or that happen once. */
  readonly taken = new Set<string>();

  constructor(cluster: Cluster, workload: Workload, sideTopic: SideTopic, clientErrors: Set<ErrorCode>) {
    this.world = cluster.world;
    this.cluster = cluster;
    this.workload = workload;
    this.sideTopic = sideTopic;
    this.clientErrors = clientErrors;
  }

  partition(): Partition {
    return this.world.pick(this.cluster.metadata.partitions);
  }

  /** As it is now. */
  current({ partition }: Partition): Partition {
    return this.cluster.metadata.partitions[partition] as Partition;
  }

  leader(partition = this.partition()): BrokerNode {
    return this.cluster.broker(this.current(partition).leader) ?? this.world.pick(this.cluster.brokers);
  }

  followers(partition: Partition): BrokerNode[] {
    const { replicas, leader } = this.current(partition);
    const ids = replicas.map(({ brokerId }) => brokerId).filter((id) => id !== leader);
    return this.world.random.shuffled(ids).map((id) => this.cluster.broker(id));
  }

  /** Leaders get more than their share. */
  broker(): BrokerNode {
    return this.world.random.chance(0.4) ? this.leader() : this.world.pick(this.cluster.brokers);
  }

  controller(): Node {
    const { activeController, controllers } = this.cluster;
    return this.world.random.chance(0.7) ? activeController : this.world.pick(controllers);
  }

  /** Shorter or longer than each of the timeouts: 300 ms for a closed stream, 3 s for silence, 5 s for lag. */
  readonly aWhile = (): Promise<void> =>
    this.world.hold(this.world.pick([20, 250, 1000, 4000, 7000]) * (0.5 + this.world.random.fraction()));

  /** About as long as a few syncs or messages take. */
  anInstant(): Promise<void> {
    return this.world.hold(
      this.world.random.fraction() * this.world.pick([2, 10, 10 * this.world.plan.diskLatencyMs]),
    );
  }

  /** Resolves as the node begins such a call, or when it has not for a while. */
  diskCall({ machine }: Node, matches: (call: DiskCall) => boolean): Promise<void> {
    const begun = new Promise<void>((resolve) => machine.drive.when(matches, resolve));
    return Promise.race([begun, this.world.hold(500)]);
  }

  crash(node: Node, downtime: () => Promise<unknown> = this.aWhile): Promise<void> {
    return node.stop(this.world.pick(['kill', 'kill', 'power cut'] as const), downtime);
  }

  /** Holds back the packets from each of some machines to each of some others. */
  async cut(from: readonly Machine[], to: readonly Machine[], until: Promise<unknown>): Promise<void> {
    const names = (machines: readonly Machine[]) => machines.map(({ name }) => name).join(', ');
    this.world.note(`FAULT cut ${names(from)} -> ${names(to)}`);
    const heals = from.flatMap((one) =>
      to.filter((other) => other !== one).map((other) => one.partitionTo(other)),
    );
    await until;
    this.world.note(`mend ${names(from)} -> ${names(to)}`);
    for (const heal of heals) heal();
  }

  /** Both ways. */
  separate(some: readonly Machine[], others: readonly Machine[], until: Promise<unknown>): Promise<unknown> {
    return Promise.all([this.cut(some, others, until), this.cut(others, some, until)]);
  }
}

export function machinesOf(nodes: readonly { readonly machine: Machine }[]): Machine[] {
  return nodes.map(({ machine }) => machine);
}
