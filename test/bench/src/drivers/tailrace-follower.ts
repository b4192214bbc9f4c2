import { Consumer } from '@tailrace/consumer';
import { hashEveryByte } from '../payloads/checksum.js';
import type { Output } from './commands.js';

type Batch = readonly { readonly key: Buffer | null; readonly value: Buffer | null }[];

function sumOfHashes(batch: Batch): number {
  return batch.reduce((sum, { key, value }) => (sum + hashEveryByte(key as Buffer, value as Buffer)) | 0, 0);
}

/** A consumer that reads a topic as it is written, and gives up at its first error as an application would. */
export class Follower {
  readonly #consumer: Consumer;
  readonly #stopping = new AbortController();
  readonly #following: Promise<void>;
  readonly #errors: string[] = [];
  #records = 0;
  #checksum = 0;

  constructor(
    brokers: string[],
    topic: string,
    private readonly checksumOf = sumOfHashes,
  ) {
    this.#consumer = new Consumer({ brokers, topics: [topic] });
    this.#following = this.#read({ signal: this.#stopping.signal });
  }

  async stop(): Promise<Output<'stopFollowing'>> {
    this.#stopping.abort();
    await this.#following;
    await this.#read({ untilEnd: true });
    await this.#consumer.close();
    return { records: this.#records, checksum: this.#checksum, errors: this.#errors };
  }

  async #read(options: Parameters<Consumer['batches']>[0]): Promise<void> {
    try {
      for await (const batch of this.#consumer.batches(options)) {
        this.#checksum = (this.#checksum + this.checksumOf(batch)) | 0;
        this.#records += batch.length;
      }
    } catch (error) {
      if (error !== this.#stopping.signal.reason) this.#errors.push(String(error));
    }
  }
}
