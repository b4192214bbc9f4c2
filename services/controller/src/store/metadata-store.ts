/** Sets a key, or removes it when there is no value. Keys and values are single lines without tabs. */
export interface Operation {
  readonly key: string;
  readonly value?: string;
}

export interface WriteOptions {
  /** Lets the write use the room that a store keeps back for running a cluster and freeing space on a full disk. */
  readonly essential: boolean;
}

/** Durable keys and values, with one writer at a time. */
export interface MetadataStore {
  /** Becomes the one writer, or gives undefined while there is another. An error that is `retriable` may pass. */
  tryLead(address?: string): Promise<Term | undefined>;
  /** What the writer gave `tryLead`. Undefined while there is no writer, or if it gave none. */
  leaderAddress(): Promise<string | undefined>;
  /** Resigns the term that is open. Closing again does nothing. */
  close(): Promise<void>;
}

/** One controller's time as the writer. No write of a term takes effect after a later term has begun. */
export interface Term {
  /** Aborts when the term is over. A reason that is not `retriable` means that the store cannot be used again. */
  readonly ended: AbortSignal;
  /** Every entry, in a map that is the caller's own. */
  load(): Promise<Map<string, string>>;
  /**
   * Applies any number of operations on distinct keys, in order and durably; one call at a time. `DISK_FULL` means
   * that none was applied. Any other failure ends the term and, like a crash, leaves some prefix of them applied.
   */
  write(operations: readonly Operation[], options: WriteOptions): Promise<void>;
  /** Lets another term begin at once. It never fails. */
  resign(): Promise<void>;
}
