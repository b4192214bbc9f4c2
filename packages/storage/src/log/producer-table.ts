import { TailraceError } from '@tailrace/errors';
import { advanceSequence, type BatchHeader, NO_PRODUCER_ID } from '@tailrace/records/header';

/** As many batches as a producer may have in flight to one partition. */
const REMEMBERED_BATCHES = 5;

type RememberedBatch = readonly [baseSequence: number, recordCount: number, baseOffset: number];

export interface ProducerState {
  readonly id: number;
  readonly epoch: number;
  /** By the broker's clock. */
  lastAppendMs: number;
  /** Oldest first; never empty. */
  readonly batches: RememberedBatch[];
}

/** Recognizes retried batches. It is kept apart from the log, so retention does not erase it. */
export class ProducerTable {
  readonly #producers = new Map<number, ProducerState>();

  constructor(states: readonly ProducerState[]) {
    for (const state of states) this.#producers.set(state.id, state);
  }

  state(): ProducerState[] {
    return Array.from(this.#producers.values(), (state) => ({ ...state, batches: [...state.batches] }));
  }

  /**
   * The offset at which this batch was stored before, or undefined for the producer's next. Any other is refused.
   * An unknown producer starts at sequence 0, unless it `mayBeForgotten`.
   */
  check(header: BatchHeader, mayBeForgotten = false): number | undefined {
    const { producerId, producerEpoch, baseSequence, recordCount } = header;
    if (producerId === NO_PRODUCER_ID) return undefined;
    const known = this.#producers.get(producerId);
    if (!known && mayBeForgotten) return undefined;
    if (known && producerEpoch < known.epoch) {
      throw new TailraceError(
        'PRODUCER_FENCED',
        `Producer ${producerId} sent a batch of epoch ${producerEpoch} after one of epoch ${known.epoch}.`,
      );
    }

    let expected = 0;
    if (known?.epoch === producerEpoch) {
      for (const batch of known.batches) {
        if (batch[0] === baseSequence && batch[1] === recordCount) return batch[2];
        expected = advanceSequence(batch[0], batch[1]);
      }
    }
    if (baseSequence === expected) return undefined;
    throw new TailraceError(
      'OUT_OF_ORDER_SEQUENCE',
      `Producer ${producerId} sent sequence ${baseSequence} where ${expected} is next.`,
    );
  }

  record(
    { producerId, producerEpoch, baseSequence, baseOffset, endOffset }: BatchHeader,
    timeMs: number,
  ): void {
    if (producerId === NO_PRODUCER_ID) return;
    let state = this.#producers.get(producerId);
    if (state?.epoch !== producerEpoch) {
      state = { id: producerId, epoch: producerEpoch, lastAppendMs: timeMs, batches: [] };
      this.#producers.set(producerId, state);
    }
    state.lastAppendMs = timeMs;
    if (state.batches.length === REMEMBERED_BATCHES) state.batches.shift();
    // Not the record count, which compaction lowers.
    state.batches.push([baseSequence, endOffset - baseOffset, baseOffset]);
  }

  /**
   * Whether a replica that copies the log needs this header to build the same table. That goes for the batch before
   * the remembered ones too, since all of those may be uncommitted.
   */
  needs({ producerId, producerEpoch, baseSequence, baseOffset, endOffset }: BatchHeader): boolean {
    const known = this.#producers.get(producerId);
    if (known?.epoch !== producerEpoch) return false;
    const nextSequence = advanceSequence(baseSequence, endOffset - baseOffset);
    return known.batches.some((batch) => batch[2] === baseOffset || batch[0] === nextSequence);
  }

  /** Forgets the batches from this offset on. */
  rollBack(offset: number): void {
    for (const { batches } of this.#producers.values()) {
      const cut = batches.findIndex(([, , baseOffset]) => baseOffset >= offset);
      if (cut < 0) continue;
      const [first] = batches.splice(cut) as [RememberedBatch];
      // A batch of no records matches no retry, and still says which sequence is next.
      if (cut === 0) batches.push([first[0], 0, -1]);
    }
  }

  /** The table as it would be after `rollBack`. */
  stateAt(offset: number): ProducerState[] {
    const copy = new ProducerTable(this.state());
    copy.rollBack(offset);
    return copy.state();
  }

  forgetSilentSince(timeMs: number): void {
    for (const { id, lastAppendMs } of this.#producers.values()) {
      if (lastAppendMs < timeMs) this.#producers.delete(id);
    }
  }
}
