import { TailraceError } from '@tailrace/errors';
import { advanceSequence, type BatchHeader, type Marker, NO_PRODUCER_ID, NO_SERIAL } from '@tailrace/records';

/** As many batches as a producer may have in flight to one partition. */
const REMEMBERED_BATCHES = 5;

type RememberedBatch = readonly [baseSequence: number, recordCount: number, baseOffset: number];

export interface ProducerState {
  readonly id: number;
  readonly epoch: number;
  /** By the broker's clock. */
  readonly lastAppendMs: number;
  /** Oldest first. None in an epoch that a marker began. */
  readonly batches: readonly RememberedBatch[];
  /** Of its last marker. */
  readonly serial?: number | undefined;
}

const BATCH_FIELDS = 3;

/** One epoch of a producer. Appending allocates nothing here, since what it left would live long enough to be promoted. */
class Producer {
  readonly id: number;
  readonly epoch: number;
  lastAppendMs: number;
  serial: number;
  nextSequence = 0;
  /** The fields of the remembered batches. Once it is full, each batch takes the place of the oldest. */
  readonly #ring: number[] = [];
  #nextIndex = 0;

  constructor({ id, epoch, lastAppendMs, batches, serial = NO_SERIAL }: ProducerState) {
    this.id = id;
    this.epoch = epoch;
    this.lastAppendMs = lastAppendMs;
    this.serial = serial;
    for (const batch of batches) this.remember(...batch);
  }

  /** Oldest first. */
  get batches(): RememberedBatch[] {
    const ring = this.#ring;
    const batches: RememberedBatch[] = [];
    for (let count = 0; count < ring.length; count += BATCH_FIELDS) {
      const index = (this.#nextIndex + count) % ring.length;
      batches.push([ring[index] as number, ring[index + 1] as number, ring[index + 2] as number]);
    }
    return batches;
  }

  state(): ProducerState {
    const { id, epoch, lastAppendMs, batches, serial } = this;
    return { id, epoch, lastAppendMs, batches, ...(serial !== NO_SERIAL && { serial }) };
  }

  remember(baseSequence: number, recordCount: number, baseOffset: number): void {
    const index = this.#nextIndex;
    this.#ring[index] = baseSequence;
    this.#ring[index + 1] = recordCount;
    this.#ring[index + 2] = baseOffset;
    this.#nextIndex = (index + BATCH_FIELDS) % (REMEMBERED_BATCHES * BATCH_FIELDS);
    this.nextSequence = advanceSequence(baseSequence, recordCount);
  }
}

/** Recognizes retried batches. It is kept apart from the log, so retention does not erase it. */
export class ProducerTable {
  readonly #producers = new Map<number, Producer>();
  /** The one last appended for, which is most often the next too. */
  #latest: Producer | undefined;

  constructor(states: readonly ProducerState[]) {
    for (const state of states) this.#add(state);
  }

  state(): ProducerState[] {
    return Array.from(this.#producers.values(), (producer) => producer.state());
  }

  /**
   * The offset at which this batch was stored before, or undefined for the producer's next. Any other is refused.
   * An unknown producer starts at sequence 0, unless it `mayBeForgotten`.
   */
  check(header: BatchHeader, mayBeForgotten = false): number | undefined {
    const { producerId, producerEpoch, baseSequence, recordCount } = header;
    if (producerId === NO_PRODUCER_ID) return undefined;
    const known = this.#find(producerId);
    if (!known && mayBeForgotten) return undefined;
    if (known && producerEpoch < known.epoch) {
      throw new TailraceError(
        'PRODUCER_FENCED',
        `Producer ${producerId} sent a batch of epoch ${producerEpoch} after one of epoch ${known.epoch}.`,
      );
    }

    const current = known?.epoch === producerEpoch ? known : undefined;
    const expected = current?.nextSequence ?? 0;
    if (baseSequence === expected) return undefined;
    for (const batch of current?.batches ?? [])
      if (batch[0] === baseSequence && batch[1] === recordCount) return batch[2];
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
    let producer = this.#find(producerId);
    if (producer?.epoch !== producerEpoch) producer = this.#beginEpoch(producerId, producerEpoch, timeMs);
    this.#latest = producer;
    producer.lastAppendMs = timeMs;
    // Not the record count, which compaction lowers.
    producer.remember(baseSequence, endOffset - baseOffset, baseOffset);
  }

  /** A later epoch fences the earlier ones, and starts at sequence 0. */
  recordMarker({ producerId, epoch, serial }: Marker, timeMs: number): void {
    let producer = this.#find(producerId);
    if (!producer || producer.epoch < epoch) producer = this.#beginEpoch(producerId, epoch, timeMs);
    producer.lastAppendMs = timeMs;
    if (serial !== NO_SERIAL) producer.serial = serial;
  }

  serialOf(producerId: number): number {
    return this.#find(producerId)?.serial ?? NO_SERIAL;
  }

  setSerial(producerId: number, serial: number): void {
    const producer = this.#find(producerId);
    if (producer) producer.serial = serial;
  }

  /** As `needs`: the marker gave its producer's serial, or began an epoch that no batch tells of. */
  needsMarker({ producerId, epoch, serial }: Marker): boolean {
    const known = this.#find(producerId);
    if (!known) return false;
    return serial === NO_SERIAL
      ? known.epoch === epoch && known.batches.length === 0
      : known.serial === serial;
  }

  /**
   * Whether a replica that copies the log needs this header to build the same table. That goes for the batch before
   * the remembered ones too, since all of those may be uncommitted.
   */
  needs({ producerId, producerEpoch, baseSequence, baseOffset, endOffset }: BatchHeader): boolean {
    const known = this.#find(producerId);
    if (known?.epoch !== producerEpoch) return false;
    const nextSequence = advanceSequence(baseSequence, endOffset - baseOffset);
    return known.batches.some((batch) => batch[2] === baseOffset || batch[0] === nextSequence);
  }

  /** Forgets the batches from this offset on. */
  rollBack(offset: number): void {
    for (const producer of this.#producers.values()) {
      const { batches } = producer;
      const cut = batches.findIndex(([, , baseOffset]) => baseOffset >= offset);
      if (cut < 0) continue;
      const [first] = batches.splice(cut) as [RememberedBatch];
      // A batch of no records matches no retry, and still says which sequence is next.
      if (cut === 0) batches.push([first[0], 0, -1]);
      this.#add({ ...producer.state(), batches });
    }
  }

  forgetSilentSince(timeMs: number, keptIds: ReadonlySet<number>): void {
    for (const { id, lastAppendMs } of this.#producers.values()) {
      if (lastAppendMs < timeMs && !keptIds.has(id)) this.#producers.delete(id);
    }
    this.#latest = undefined;
  }

  #find(id: number): Producer | undefined {
    return this.#latest?.id === id ? this.#latest : this.#producers.get(id);
  }

  #beginEpoch(id: number, epoch: number, lastAppendMs: number): Producer {
    return this.#add({ id, epoch, lastAppendMs, batches: [], serial: this.serialOf(id) });
  }

  /** It takes the place of any other with its id. */
  #add(state: ProducerState): Producer {
    this.#latest = new Producer(state);
    this.#producers.set(state.id, this.#latest);
    return this.#latest;
  }
}
