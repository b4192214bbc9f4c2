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
  readonly #partitions = new Set<string>();
  readonly #groups = new Set<string>();

  get count(): number {
    return this.#partitions.size + this.#groups.size;
  }

  add(part: number, enlistment: StoredEnlistment): void {
    this.enlistments.set(part, enlistment);
    for (const partition of enlistment.partitions) this.#partitions.add(keyOf(partition));
    for (const group of enlistment.groups) this.#groups.add(group);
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
    // A transaction's parts are deleted together, so the rest of `participants` goes with the last.
    if (record.enlistment) participants.add(part, record.enlistment);
    else participants.enlistments.delete(part);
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
