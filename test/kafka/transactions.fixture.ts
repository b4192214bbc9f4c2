import { CONTROL_BIT, readBatchHeader, readMarker, readRecords } from '@tailrace/records';
import { expect, onTestFinished, vi } from 'vitest';
import { batchesIn, batchOf, dataClient, errorOf } from './data.fixture.js';

/** The last versions of the protocol whose transactions share an epoch, and the first of the one after. */
export const OLDER = { name: 'older', produce: 11, end: 4 };
export const NEWER = { name: 'newer', produce: 12, end: 5 };

let idCount = 0;

/** A producer that does only as it is told, on a connection to a node that coordinates it and leads the topic. */
export class WireProducer {
  producerId = -1;
  producerEpoch = -1;
  #sequences = new Map();

  constructor(
    readonly client,
    readonly topic,
    readonly protocol = NEWER,
    readonly transactionalId = `id-${++idCount}`,
  ) {}

  get identity() {
    const { transactionalId, producerId, producerEpoch } = this;
    return { transactionalId, producerId, producerEpoch };
  }

  /** Resolves once the coordinator has taken it on. */
  async start(transactionTimeoutMs = 60_000) {
    await this.client.call('FindCoordinator', { key: this.transactionalId, keyType: 1 }, 3);
    await vi.waitFor(async () => expect(await this.init({ transactionTimeoutMs })).toBe('NONE'), 20_000);
    return this;
  }

  async init(fields = {}, version = 5) {
    const request = { transactionalId: this.transactionalId, transactionTimeoutMs: 60_000, ...fields };
    return this.#adopt(await this.client.call('InitProducerId', request, version));
  }

  async add(partitions, version = 3) {
    const topics = [{ name: this.topic, partitions }];
    const reply = await this.client.call('AddPartitionsToTxn', { ...this.identity, topics }, version);
    return reply.topics[0].partitions.map(errorOf);
  }

  /** Adds the partition first, where the protocol asks for that. */
  async write(value, index = 0) {
    if (this.protocol === OLDER) expect(await this.add([index])).toEqual(['NONE']);
    expect(await this.send(value, { index })).toBe('NONE');
  }

  async send(value, { index = 0, version = this.protocol.produce, as = this.identity, ...rest } = {}) {
    const { transactionalId, producerId, producerEpoch } = as;
    const key = `${producerEpoch}/${index}`;
    const baseSequence = this.#sequences.get(key) ?? 0;
    const batch = batchOf([value], { producerId, producerEpoch, baseSequence, transactional: true });
    const result = await this.client.produce(this.topic, batch, { index, version, transactionalId, ...rest });
    if (result.errorCode === 0) this.#sequences.set(key, baseSequence + 1);
    return errorOf(result);
  }

  async end(committed, { version = this.protocol.end, as = this.identity } = {}) {
    return this.#adopt(await this.client.call('EndTxn', { ...as, committed }, version));
  }

  async describe() {
    const reply = await this.client.call('DescribeTransactions', {
      transactionalIds: [this.transactionalId],
    });
    return reply.transactionStates[0];
  }

  #adopt(reply) {
    if (reply.producerId >= 0)
      [this.producerId, this.producerEpoch] = [reply.producerId, reply.producerEpoch];
    return errorOf(reply);
  }
}

/** As `kafka-transactions abort` does at the leader of partition 0, for its first producer. */
export async function abortAsKafkasTool(address, name, change = {}) {
  const client = await dataClient(address);
  onTestFinished(() => client.close());
  const topics = [{ name, partitionIndexes: [0] }];
  const [producer] = (await client.call('DescribeProducers', { topics })).topics[0].partitions[0]
    .activeProducers;
  const markers = [{ ...producer, transactionResult: false, topics, ...change }];
  return errorOf((await client.call('WriteTxnMarkers', { markers })).markers[0].topics[0].partitions[0]);
}

/** Each batch's first value, or what its marker says. */
export function contentsOf({ records }) {
  return batchesIn(records).map((batch) => {
    if (readBatchHeader(batch).attributes & CONTROL_BIT) return readMarker(batch).commit ? 'COMMIT' : 'ABORT';
    return String(readRecords(batch)[0].value);
  });
}
