import { TailraceError } from '@tailrace/errors';

const IDS_PER_BROKER_EPOCH = 2 ** 32;

/** No two runs of any brokers share a broker epoch, so ids made from it are unique with no call to the controller. */
export class ProducerIds {
  readonly #first: number;
  readonly #step: number;
  #next: number;

  constructor(brokerEpoch: number, shard: number, shards: number) {
    this.#first = brokerEpoch * IDS_PER_BROKER_EPOCH;
    this.#step = shards;
    this.#next = shard;
  }

  mint(): number {
    const id = this.#first + this.#next;
    if (this.#next >= IDS_PER_BROKER_EPOCH || !Number.isSafeInteger(id)) {
      throw new TailraceError('UNAVAILABLE', 'This broker has run out of producer ids. Restart it.');
    }
    this.#next += this.#step;
    return id;
  }
}
