import { TailraceError } from '@tailrace/errors';
import { type Clock, Queue } from '@tailrace/platform';
import { BATCH_HEADER_BYTES, buildBatch, MAX_BATCH_BYTES } from '@tailrace/records';
import type { Leader } from '../core/leader.js';
import { type Settle, settled } from '../core/waiters.js';

/** Changes share a batch up to this size. A larger change has one to itself. */
const SHARED_BATCH_BYTES = 2 ** 19;
/** While this much waits for the disk, changes are refused. */
const MAX_QUEUED_BYTES = 16 * 2 ** 20;
/** The most that a batch spends on a record, beside its key and value. */
const RECORD_OVERHEAD_BYTES = 20;

export interface RecordBytes {
  readonly key: Buffer;
  /** Null deletes the key. */
  readonly value: Buffer | null;
}

export interface RecordCodec<Entry> {
  encode(record: Entry): RecordBytes;
  /** Throws for anything that it does not understand. */
  decode(bytes: RecordBytes): Entry;
}

/** State that is nothing but the sum of its records, whether they are new or replayed. */
export interface State<Entry> {
  apply(record: Entry): void;
}

/** What a handler makes of a request. The records take effect together or not at all. */
export interface Decision<Entry, Reply> {
  readonly records: readonly Entry[];
  readonly reply: Reply;
}

export interface StateLogOptions<Entry> {
  readonly leader: Leader;
  readonly clock: Clock;
  readonly codec: RecordCodec<Entry>;
  readonly state: State<Entry>;
  /** The state has records that the log refused, so it must be discarded. */
  onBroken(error: TailraceError): void;
}

interface QueuedBatch {
  readonly records: (RecordBytes & { timestamp: number })[];
  readonly waiters: Settle[];
  sizeBytes: number;
}

/** Changes a state and its partition together. The state runs ahead of what has committed, and replies wait for that. */
export class StateLog<Entry> {
  readonly #options: StateLogOptions<Entry>;
  readonly #queue = new Queue<QueuedBatch>();
  #queuedBytes = 0;
  #failure: TailraceError | undefined;

  constructor(options: StateLogOptions<Entry>) {
    this.#options = options;
  }

  /** Runs a handler at once. Its reply, or its refusal, is given when all that it saw and wrote has committed. */
  async answer<Reply>(handle: () => Reply): Promise<Reply> {
    try {
      return handle();
    } finally {
      await this.#committed();
    }
  }

  /** Applies one change, or throws and applies none of it. It is appended at the end of the turn, in one batch. */
  write(records: readonly Entry[]): void {
    if (records.length === 0) return;
    const { codec, state, clock } = this.#options;
    const timestamp = clock.now();
    const encoded = records.map((record) => ({ ...codec.encode(record), timestamp }));
    let sizeBytes = 0;
    for (const { key, value } of encoded)
      sizeBytes += key.length + (value?.length ?? 0) + RECORD_OVERHEAD_BYTES;
    this.#admit(sizeBytes);

    const batch = this.#batchWithRoom(sizeBytes);
    for (const record of encoded) batch.records.push(record);
    batch.sizeBytes += sizeBytes;
    this.#queuedBytes += sizeBytes;
    for (const record of records) state.apply(record);
  }

  close(reason: TailraceError): void {
    this.#failure ??= reason;
    for (const { waiters } of this.#queue.drain()) for (const settle of waiters) settle(reason);
  }

  get #lastBatch(): QueuedBatch | undefined {
    return this.#queue.length > 0 ? this.#queue.at(this.#queue.length - 1) : undefined;
  }

  #committed(): Promise<unknown> {
    const { leader } = this.#options;
    const batch = this.#lastBatch;
    if (this.#failure) return Promise.reject(this.#failure);
    if (batch) return settled((settle) => batch.waiters.push(settle));
    // With nothing to append, a leader that has been replaced would not find out, and would answer from old state.
    return Promise.all([
      settled((settle) => leader.whenAcknowledged({ endOffset: leader.log.end.offset, settle }, 'all')),
      settled((settle) => leader.whenConfirmed(settle)),
    ]);
  }

  #admit(sizeBytes: number): void {
    if (this.#failure) throw this.#failure;
    const { leader } = this.#options;
    const { name } = leader.replica;
    // A change that cannot commit would hold up every reply after it, even those that change nothing.
    leader.checkEnoughInSync();
    if (BATCH_HEADER_BYTES + sizeBytes > MAX_BATCH_BYTES) {
      throw new TailraceError(
        'RECORD_TOO_LARGE',
        `One change to ${name} takes at most ${MAX_BATCH_BYTES} bytes, and this one takes ${sizeBytes}.`,
      );
    }
    if (this.#queuedBytes >= MAX_QUEUED_BYTES)
      throw new TailraceError('UNAVAILABLE', `Changes to ${name} are waiting for the disk.`);
  }

  #batchWithRoom(sizeBytes: number): QueuedBatch {
    const last = this.#lastBatch;
    if (last && last.sizeBytes + sizeBytes <= SHARED_BATCH_BYTES) return last;
    if (!last) this.#options.clock.defer(this.#flush);
    const batch: QueuedBatch = { records: [], waiters: [], sizeBytes: 0 };
    this.#queue.push(batch);
    return batch;
  }

  readonly #flush = (): void => {
    const { leader, onBroken } = this.#options;
    const { store } = leader.replica.context;
    for (let batch = this.#queue.at(0); batch; batch = this.#queue.at(0)) {
      if (store.mustWait(BATCH_HEADER_BYTES + batch.sizeBytes)) {
        void store.roomChanged().then(this.#flush);
        return;
      }
      try {
        // The state has these records already, so they are appended even if a replica has dropped out since.
        const { endOffset } = leader.append(buildBatch(batch.records), 'leader');
        for (const settle of batch.waiters) leader.whenAcknowledged({ endOffset, settle }, 'all');
      } catch (error) {
        if (!(error instanceof TailraceError)) throw error;
        onBroken(error);
        return;
      }
      this.#queue.shift();
      this.#queuedBytes -= batch.sizeBytes;
    }
  };
}
