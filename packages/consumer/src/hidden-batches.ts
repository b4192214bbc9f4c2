import { messageOf, TailraceError } from '@tailrace/errors';
import type { AbortedTransaction } from '@tailrace/protocol';
import {
  BatchField,
  type BatchHeader,
  CONTROL_BIT,
  readBatchHeader,
  readIntactHeader,
  TRANSACTIONAL_BIT,
} from '@tailrace/records';

/** Whether the batch is a marker or a transaction's. */
export function isOfTransaction(batch: Buffer): boolean {
  return (batch.readInt16BE(BatchField.attributes) & (TRANSACTIONAL_BIT | CONTROL_BIT)) !== 0;
}

/**
 * Picks out the markers and aborted batches of one delivery. A delivery lists every aborted transaction that overlaps
 * it, wherever that began, so nothing is carried over from the one before.
 */
export class HiddenBatches {
  readonly #aborted: readonly AbortedTransaction[];
  #begunCount = 0;
  /** The producers whose aborted transaction has begun, and whose marker is still to come. */
  readonly #aborting = new Set<number>();

  constructor(aborted: readonly AbortedTransaction[]) {
    this.#aborted = aborted;
  }

  /** Takes the batches of transactions in order, and gives the header of one to be dropped. Throws `CORRUPT_DATA`. */
  match(batch: Buffer): BatchHeader | undefined {
    const { attributes, producerId, endOffset } = readBatchHeader(batch);
    let next = this.#aborted[this.#begunCount];
    for (; next && next.firstOffset < endOffset; next = this.#aborted[++this.#begunCount])
      this.#aborting.add(next.producerId);
    if (attributes & CONTROL_BIT) this.#aborting.delete(producerId);
    else if (!this.#aborting.has(producerId)) return undefined;
    try {
      // Damage could make a batch that should be shown look like one of these.
      return readIntactHeader(batch);
    } catch (cause) {
      throw new TailraceError('CORRUPT_DATA', `A batch is damaged: ${messageOf(cause)}.`, { cause });
    }
  }
}
