import { Consumer, type ConsumerOptions } from '@tailrace/consumer';
import { TailraceError } from '@tailrace/errors';
import type { Session } from '../session.js';

const MAX_AT_ONCE = 16;
const MAX_BYTES = 2 ** 20;
/** A batch that is larger than a partition's share takes a frame to itself, which is slow. */
const MIN_PARTITION_BYTES = 16 * 1024;
/** Long enough for a new leader to be elected. */
const RETRY_TIMEOUT_MS = 4000;

export interface Source extends Pick<ConsumerOptions, 'isolation'> {
  readonly topic: string;
  readonly partitions: readonly number[];
}

/** A session's consumers. None outlasts its request, or is in a group. */
export class Readings {
  readonly #session: Session;
  #count = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  async use<T>(
    { topic, partitions, isolation }: Source,
    read: (consumer: Consumer) => Promise<T>,
  ): Promise<T> {
    if (this.#count >= MAX_AT_ONCE)
      throw new TailraceError(
        'OVERLOADED',
        `The console is reading for ${MAX_AT_ONCE} pages already. Try again.`,
      );
    const consumer = new Consumer({
      ...this.#session.clientOptions,
      topics: [{ topic, partitions }],
      isolation,
      onOffsetLost: 'earliest',
      retryTimeoutMs: RETRY_TIMEOUT_MS,
      maxBytes: MAX_BYTES,
      // A shard does not know where a window ends, and what it sends beyond is wasted.
      maxPartitionBytes: Math.max(MIN_PARTITION_BYTES, Math.ceil(MAX_BYTES / partitions.length)),
    });
    this.#count++;
    try {
      return await read(consumer);
    } finally {
      this.#count--;
      await consumer.close();
    }
  }
}
