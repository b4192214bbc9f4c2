import type { BatchRecord } from '@tailrace/records';
import { decodePayload } from '../payload.js';
import { Violation, type ViolationKind } from '../violation.js';

/** Holds the write's number, since a tombstone has no value to hold it. */
export const WRITE_HEADER = 'write';

interface Write {
  readonly id: number;
  readonly key: string;
  readonly isDelete: boolean;
  /** Its offset once it is acknowledged. */
  fate: number | 'not written' | 'may have been written';
}

/** The writes and deletes that one producer has sent to one compacted partition. */
export class KeyHistory {
  readonly #writes: Write[] = [];

  /** Numbers a write that is about to be sent. */
  sending(key: string, isDelete: boolean): number {
    return this.#writes.push({ id: this.#writes.length, key, isDelete, fate: 'may have been written' }) - 1;
  }

  settled(id: number, fate: Write['fate']): void {
    (this.#writes[id] as Write).fate = fate;
  }

  /**
   * Throws a `Violation` unless these records, a whole log, are writes that were made, in their places, and leave each
   * key as its last acknowledged write did. Only a later write whose fate is unknown may change that.
   */
  check(name: string, records: readonly BatchRecord[]): void {
    const fail = (kind: ViolationKind, problem: string) => new Violation(kind, `${name}: ${problem}.`);
    const found = new Map<string, { readonly write: Write; readonly offset: number }>();
    const seen = new Set<Write>();
    let lastOffset = -1;
    for (const { offset, key, value, headers } of records) {
      const write = this.#writes[Number(headers.find((header) => header.key === WRITE_HEADER)?.value)];
      if (offset <= lastOffset) throw fail('reordered', `offset ${offset} follows ${lastOffset}`);
      if (write?.key !== String(key) || (write.isDelete ? value : decodePayload(value) !== write.id)) {
        throw fail('damaged', `offset ${offset} holds a record that nobody sent`);
      }
      if (write.fate === 'not written') throw fail('phantom', `offset ${offset} holds a write that failed`);
      if (write.fate !== 'may have been written' && write.fate !== offset) {
        throw fail('misplaced', `the write acknowledged at offset ${write.fate} is at ${offset}`);
      }
      if (seen.has(write)) throw fail('duplicated', `offset ${offset} holds a write a second time`);
      seen.add(write);
      found.set(write.key, { write, offset });
      lastOffset = offset;
    }
    for (const [key, { offset, isDelete, mayBeDeleted }] of this.#promises()) {
      const latest = found.get(key);
      if (latest ? latest.offset >= offset : mayBeDeleted) continue;
      const state = latest ? `is as offset ${latest.offset} left it` : 'is missing';
      if (!isDelete) throw fail('lost', `key ${key} was written at offset ${offset}, but ${state}`);
      if (!latest?.write.isDelete)
        throw fail('resurrected', `key ${key} was deleted at offset ${offset}, but ${state}`);
    }
  }

  /** By key, its last acknowledged write. */
  #promises(): Map<string, { offset: number; isDelete: boolean; mayBeDeleted: boolean }> {
    const promises = new Map<string, { offset: number; isDelete: boolean; mayBeDeleted: boolean }>();
    for (const { key, isDelete, fate } of this.#writes) {
      const last = promises.get(key);
      if (typeof fate === 'number') promises.set(key, { offset: fate, isDelete, mayBeDeleted: isDelete });
      else if (last && isDelete && fate === 'may have been written') last.mayBeDeleted = true;
    }
    return promises;
  }
}
