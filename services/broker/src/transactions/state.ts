import { type PartitionRef, StoredEnlistment, StoredTransaction, TransactionState } from '@tailrace/rpc';
import { setOrDelete } from '../core/maps.js';
import type { RecordCodec, State } from '../machines/state-log.js';
import { decodeVersioned, encodeVersioned } from '../machines/versioned.js';

const PART_BYTES = 4;

/** transactions.proto has the layout. No value deletes the key. */
export type TransactionRecord =
  | { readonly id: string; readonly part: 0; readonly head: StoredTransaction | undefined }
  | { readonly id: string; readonly part: number; readonly enlistment: StoredEnlistment | undefined };

export const TRANSACTION_RECORD_CODEC: RecordCodec<TransactionRecord> = {
  encode(record) {
    const key = Buffer.allocUnsafe(PART_BYTES + Buffer.byteLength(record.id));
    key.write(record.id, key.writeUInt32BE(record.part));
    const value =
      'head' in record
        ? encodeVersioned(StoredTransaction, record.head)
        : encodeVersioned(StoredEnlistment, record.enlistment);
    return { key, value };
  },

  decode({ key, value }) {
    const [part, id] = [key.readUInt32BE(), key.toString('utf8', PART_BYTES)];
    return part === 0
      ? { id, part, head: decodeVersioned(StoredTransaction, value) }
      : { id, part, enlistment: decodeVersioned(StoredEnlistment, value) };
  },
};

/** The partitions and groups of a transaction that is open or ending. */
export class Participants {
  /** By part, counted from 1. */
  readonly enlistments = new Map<number, StoredEnlistment>();
  /** Each with the part that added it. */
  readonly #partitions = new Map<string, number>();
  readonly #groups = new Map<string, number>();

  get count(): number {
    return this.#partitions.size + this.#groups.size;
  }

  /** A replay that compaction overtakes can meet a part's next value without the deletion that came between. */
  set(part: number, enlistment: StoredEnlistment | undefined): void {
    const before = this.enlistments.get(part);
    replaceKeys(this.#partitions, part, before?.partitions.map(keyOf), enlistment?.partitions.map(keyOf));
    replaceKeys(this.#groups, part, before?.groups, enlistment?.groups);
    setOrDelete(this.enlistments, part, enlistment);
  }

  /** Those that are not among them yet, each once. */
  lacking({ partitions, groups }: Pick<StoredEnlistment, 'partitions' | 'groups'>) {
    const byKey = new Map(partitions.map((partition) => [keyOf(partition), partition]));
    return {
      partitions: [...byKey].flatMap(([key, partition]) => (this.#partitions.has(key) ? [] : partition)),
      groups: [...new Set(groups)].filter((group) => !this.#groups.has(group)),
    };
  }
}

/** A transactional id, and its latest transaction. */
export interface Transaction {
  readonly id: string;
  readonly head: StoredTransaction;
  readonly participants: Participants;
}

export class TransactionTable implements State<TransactionRecord> {
  readonly heads = new Map<string, StoredTransaction>();
  readonly #participants = new Map<string, Participants>();

  get(id: string): Transaction | undefined {
    const head = this.heads.get(id);
    return head && { id, head, participants: this.#participants.get(id) ?? new Participants() };
  }

  apply(record: TransactionRecord): void {
    const { id, part } = record;
    if ('head' in record) {
      setOrDelete(this.heads, id, record.head);
      return;
    }
    const participants = this.#participants.get(id) ?? new Participants();
    participants.set(part, record.enlistment);
    setOrDelete(this.#participants, id, participants.enlistments.size > 0 ? participants : undefined);
  }
}

export function isOpen({ state }: StoredTransaction): boolean {
  return state === TransactionState.TRANSACTION_STATE_OPEN;
}

export function isEnding({ state }: StoredTransaction): boolean {
  return (
    state === TransactionState.TRANSACTION_STATE_COMMITTING ||
    state === TransactionState.TRANSACTION_STATE_ABORTING
  );
}

export function commits({ state }: StoredTransaction): boolean {
  return (
    state === TransactionState.TRANSACTION_STATE_COMMITTING ||
    state === TransactionState.TRANSACTION_STATE_COMMITTED
  );
}

function keyOf({ topicId, partition }: PartitionRef): string {
  return `${topicId}/${partition}`;
}

function replaceKeys(
  partOf: Map<string, number>,
  part: number,
  before: string[] = [],
  after: string[] = [],
): void {
  for (const key of before) if (partOf.get(key) === part) partOf.delete(key);
  for (const key of after) partOf.set(key, part);
}
