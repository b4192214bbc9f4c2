import { Violation } from '@tailrace/checker';
import { Consumer } from '@tailrace/consumer';
import { Producer } from '@tailrace/producer';
import type { Cluster } from '../cluster/cluster.js';
import { insist } from '../cluster/operator.js';

const NAME = 'side';
const SEND_INTERVAL_MS = 300;

/** A topic with short retention that is deleted and made again under a writer. None of its old records may come back. */
export class SideTopic {
  readonly #cluster: Cluster;
  readonly #acknowledged = new Set<number>();
  #deleted = new Set<number>();
  #changes: Promise<void> | undefined;
  #topicId = '';

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** Creates it, after deleting the last one if there is one. */
  renew(): Promise<void> {
    if (!this.#changes) this.#write().catch(this.#cluster.world.fail);
    this.#changes = Promise.resolve(this.#changes).then(() => this.#replace());
    return this.#changes;
  }

  async check(): Promise<void> {
    if (!this.#changes) return;
    const cluster = this.#cluster;
    await this.#changes;
    await insist(
      cluster,
      'read the side topic',
      async () => {
        const consumer = new Consumer({ ...this.#clientOptions(), topics: [NAME], onOffsetLost: 'earliest' });
        try {
          for await (const records of consumer.batches({ untilEnd: true })) {
            const old = records.find(({ value }) => this.#deleted.has(value?.readUInt32LE() ?? -1));
            if (old)
              throw new Violation(
                'phantom',
                `${NAME} holds a deleted topic's record at offset ${old.offset}.`,
              );
          }
        } finally {
          await consumer.close();
        }
      },
      ['UNKNOWN_TOPIC', 'CORRUPT_DATA'],
    );
  }

  async #replace(): Promise<void> {
    const { admin, world } = this.#cluster;
    const topicId = this.#topicId;
    if (topicId)
      await insist(this.#cluster, 'delete the side topic', () => admin.deleteTopic({ name: NAME, topicId }));
    this.#deleted = new Set(this.#acknowledged);
    const request = {
      name: NAME,
      partitions: 1,
      replicas: world.pick([2, 3]),
      config: { 'segment.bytes': '1024', 'retention.bytes': '2048', 'min.insync.replicas': '2' },
      ifNotExists: true,
      requestId: '',
    };
    const { topic } = await insist(this.#cluster, 'create the side topic', () => admin.createTopic(request), [
      'NOT_ENOUGH_BROKERS',
    ]);
    this.#topicId = topic?.id ?? '';
  }

  async #write(): Promise<void> {
    const { world } = this.#cluster;
    const producer = new Producer({ ...this.#clientOptions(), compression: 'none', deliveryTimeoutMs: 3000 });
    for (let id = 0; !world.healed; id++) {
      const value = Buffer.alloc(600);
      value.writeUInt32LE(id);
      producer.send({ topic: NAME, value }).then(
        () => this.#acknowledged.add(id),
        () => {},
      );
      await world.sleep(SEND_INTERVAL_MS);
    }
  }

  #clientOptions() {
    return { brokers: this.#cluster.brokerAddresses, platform: this.#cluster.clientProcess() };
  }
}
