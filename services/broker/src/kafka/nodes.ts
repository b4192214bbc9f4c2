import { type ClusterView, type Endpoint, NO_LEADER, type Partition, type Replica } from '@tailrace/rpc';
import type { ListenerName } from '../core/routes.js';

export const NO_NODE = -1;
const IDS_PER_SHARD = 1_000_000;
const ID_COUNT = 2 ** 31;

/** A shard as Kafka's clients see it, under the field names of their responses. */
export interface KafkaNode {
  readonly nodeId: number;
  readonly host: string;
  readonly port: number;
  readonly rack: string | null;
  readonly brokerId: number;
  readonly shard: number;
  readonly live: boolean;
}

/**
 * The cluster's shards at one moment, each as a Kafka broker. Shard 0 has its broker's id, and shard 2 of broker 7 is
 * 2000007. Only broker ids of a million or more can make two meet, and the later shard then takes the next id that
 * no other wants, so that the rest keep theirs.
 */
export class Nodes {
  /** Those of brokers that are down too. */
  readonly all: readonly KafkaNode[];
  readonly #byBroker = new Map<number, KafkaNode[]>();

  constructor(cluster: ClusterView, listener: ListenerName) {
    const brokers = [...cluster.brokers.values()].sort((a, b) => a.id - b.id);
    const wanted = new Set(brokers.flatMap(({ id, shards }) => shards.map((_, shard) => usualId(id, shard))));
    const taken = new Set(cluster.brokers.keys());
    const freeIdFrom = (usual: number) => {
      let id = usual;
      while (taken.has(id) || (id !== usual && wanted.has(id))) id = (id + 1) % ID_COUNT;
      taken.add(id);
      return id;
    };
    for (const broker of brokers) {
      const { id: brokerId, live } = broker;
      const nodes = broker.shards.map((endpoints, shard): KafkaNode => {
        const { host, port } = (endpoints[listener] ?? endpoints.main) as Endpoint;
        const nodeId = shard === 0 ? brokerId : freeIdFrom(usualId(brokerId, shard));
        return { nodeId, host, port, rack: broker.rack || null, brokerId, shard, live };
      });
      this.#byBroker.set(brokerId, nodes);
    }
    this.all = [...this.#byBroker.values()].flat();
  }

  get live(): KafkaNode[] {
    return this.all.filter((node) => node.live);
  }

  withId(nodeId: number): KafkaNode | undefined {
    return this.all.find((node) => node.nodeId === nodeId);
  }

  of({ brokerId, shard }: Replica): KafkaNode | undefined {
    return this.#byBroker.get(brokerId)?.[shard];
  }

  /** A replica on a broker that is no longer registered goes by that broker's id. */
  idOf(replica: Replica): number {
    return this.of(replica)?.nodeId ?? replica.brokerId;
  }

  /** The nodes on which these brokers hold the partition. */
  idsOf({ replicas }: Partition, brokerIds: readonly number[]): number[] {
    return replicas.filter(({ brokerId }) => brokerIds.includes(brokerId)).map((each) => this.idOf(each));
  }

  leaderOf({ replicas, leader }: Partition): KafkaNode | undefined {
    const replica = leader === NO_LEADER ? undefined : replicas.find(({ brokerId }) => brokerId === leader);
    return replica && this.of(replica);
  }

  /** Where clients send admin requests. Every node serves them, and the broker that was asked is known to be in reach. */
  controllerId(askedBrokerId: number): number {
    const { live } = this;
    return (live.find(({ brokerId }) => brokerId === askedBrokerId) ?? live[0])?.nodeId ?? NO_NODE;
  }
}

function usualId(brokerId: number, shard: number): number {
  return (shard * IDS_PER_SHARD + brokerId) % ID_COUNT;
}

/** Kafka writes the same 16 bytes in base64. */
export function kafkaClusterId(clusterId: string): string {
  return Buffer.from(clusterId, 'hex').toString('base64url');
}
