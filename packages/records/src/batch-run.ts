import { TailraceError } from '@tailrace/errors';
import { BATCH_HEADER_BYTES, type BatchHeader, type EpochStart, readBatchHeader } from './batch-header.js';

/** What the sender says about a run of whole batches. */
export interface RunClaim {
  readonly baseOffset: number;
  readonly endOffset: number;
  /** Oldest first. */
  readonly epochs: readonly EpochStart[];
}

/**
 * Cuts a run into its batches, and checks the fields that a batch's CRC leaves out: length, base offset and leader
 * epoch. The caller checks each batch's CRC.
 */
export class BatchRun {
  readonly #bytes: Buffer;
  readonly #claim: RunClaim;
  #position = 0;
  #offset: number;
  #current: BatchHeader | undefined;
  #epochIndex = 0;

  constructor(bytes: Buffer, claim: RunClaim) {
    this.#bytes = bytes;
    this.#claim = claim;
    this.#offset = claim.baseOffset;
  }

  /** A view of the next batch, or undefined at the run's end. Throws `CORRUPT_DATA`. */
  next(): Buffer | undefined {
    if (this.#current) {
      this.#position += this.#current.sizeBytes;
      this.#offset = this.#current.endOffset;
      this.#current = undefined;
    }
    if (this.#position === this.#bytes.length && this.#offset === this.#claim.endOffset) return undefined;

    const header = this.#headerAt(this.#position);
    if (!header) throw this.#damaged('its bytes end before its header does');
    const fault = this.#faultOf(header);
    if (fault) throw this.#damaged(fault);
    this.#current = header;
    return this.#bytes.subarray(this.#position, this.#position + header.sizeBytes);
  }

  /** Where the batch that `next` last gave or refused should start, whatever its header says. */
  get offset(): number {
    return this.#offset;
  }

  /** Where that batch ends, going by whichever fields of a damaged header still agree; at worst, the run's end. */
  get offsetAfterDamage(): number {
    const header = this.#headerAt(this.#position);
    if (!header) return this.#claim.endOffset;
    const countsAgree = header.recordCount === header.endOffset - header.baseOffset;
    const byCount = countsAgree ? this.#offset + header.recordCount : undefined;
    const byLength = this.#headerAt(this.#position + header.sizeBytes)?.baseOffset;
    const isInside = (offset = -1) => offset > this.#offset && offset <= this.#claim.endOffset;
    return [byCount, byLength].find(isInside) ?? this.#claim.endOffset;
  }

  #headerAt(position: number): BatchHeader | undefined {
    const fits = position >= 0 && position + BATCH_HEADER_BYTES <= this.#bytes.length;
    return fits ? readBatchHeader(this.#bytes, position) : undefined;
  }

  #faultOf({ sizeBytes, baseOffset, endOffset, leaderEpoch }: BatchHeader): string | undefined {
    if (sizeBytes < BATCH_HEADER_BYTES || sizeBytes > this.#bytes.length - this.#position) {
      return `its length of ${sizeBytes} bytes does not fit`;
    }
    if (baseOffset !== this.#offset) return `it claims to start at offset ${baseOffset}`;
    if (endOffset <= baseOffset || endOffset > this.#claim.endOffset) {
      return `it claims to end at offset ${endOffset}`;
    }
    if (leaderEpoch !== this.#epochAt(baseOffset)) return `it claims the wrong leader epoch, ${leaderEpoch}`;
    return undefined;
  }

  #epochAt(offset: number): number | undefined {
    const { epochs } = this.#claim;
    while ((epochs[this.#epochIndex + 1]?.startOffset ?? Infinity) <= offset) this.#epochIndex++;
    const covering = epochs[this.#epochIndex];
    return covering && covering.startOffset <= offset ? covering.epoch : undefined;
  }

  #damaged(fault: string): TailraceError {
    return new TailraceError('CORRUPT_DATA', `The batch at offset ${this.#offset} is damaged: ${fault}.`, {
      cause: new RangeError(fault),
    });
  }
}
