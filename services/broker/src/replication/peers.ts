import type { ClusterView, Replica, StoredBatches, StoredBatchesRequest } from '@tailrace/rpc';
import { Peer, type PeerContext } from './peer.js';

/** A shard's connections to the shards that follow it. */
export class Peers {
  readonly #context: PeerContext;
  readonly #cluster: ClusterView;
  readonly #peers = new Map<string, Peer>();
  #lastStreamId = 0;
  #isClosed = false;

  constructor(context: Omit<PeerContext, 'nextStreamId'>, cluster: ClusterView) {
    this.#context = { ...context, nextStreamId: () => ++this.#lastStreamId };
    this.#cluster = cluster;
  }

  /** A broker's next run is another peer, so nothing that an earlier run said counts for it. */
  of({ brokerId, shard }: Replica): Peer {
    const broker = this.#cluster.brokers.get(brokerId);
    const brokerEpoch = broker?.epoch ?? 0;
    const key = `${brokerId}/${brokerEpoch}/${shard}`;
    const peer =
      this.#peers.get(key) ??
      new Peer(this.#context, { brokerId, brokerEpoch, address: broker?.shards[shard]?.main });
    this.#peers.set(key, peer);
    return peer;
  }

  async copy(from: Replica, wanted: StoredBatchesRequest): Promise<StoredBatches | undefined> {
    return this.#isClosed ? undefined : this.of(from).copy(wanted);
  }

  close(): void {
    this.#isClosed = true;
    for (const peer of this.#peers.values()) peer.close();
    this.#peers.clear();
  }

  closeUnused(): void {
    for (const [key, peer] of this.#peers) {
      if (!peer.isUnused) continue;
      peer.close();
      this.#peers.delete(key);
    }
  }
}
