import { isDeepStrictEqual } from 'node:util';
import { type BatchRecord, readRecords } from '@tailrace/records';
import { type CommittedRange, type StoredReplica, storedBatches } from '../stored-logs.js';
import { Violation } from '../violation.js';

/** By the name of each replica, the records in its segments. */
export type StoredRecords = ReadonlyMap<string, readonly BatchRecord[]>;

/** Stop the brokers cleanly first, as for `compareStoredLogs`. */
export async function readStoredRecords(
  replicas: readonly StoredReplica[],
  range: CommittedRange,
): Promise<StoredRecords> {
  const logs = new Map<string, BatchRecord[]>();
  for (const replica of replicas) {
    const records: BatchRecord[] = [];
    for await (const { bytes } of storedBatches(replica, range)) records.push(...readRecords(bytes));
    logs.set(
      replica.name,
      records.filter(({ offset }) => offset < range.endOffset),
    );
  }
  return logs;
}

/**
 * Each replica compacts in its own time, so their bytes differ. But an offset that two still hold is the same record,
 * and all leave each key with the same record or with none. Throws a `Violation` otherwise, or if no key has a value.
 */
export function compareCompactedLogs(name: string, logs: StoredRecords): void {
  const diverged = (problem: string) => new Violation('diverged', `${name}: ${problem}.`);
  const seen = new Map<number, { readonly replica: string; readonly record: BatchRecord }>();
  const states = [...logs].map(([replica, records]) => {
    const live = new Map<string, number>();
    for (const record of records) {
      const other = seen.get(record.offset) ?? { replica, record };
      seen.set(record.offset, other);
      if (!isDeepStrictEqual(record, other.record)) {
        throw diverged(`${other.replica} and ${replica} store different records at offset ${record.offset}`);
      }
      const key = String(record.key?.toString('hex'));
      if (record.value) live.set(key, record.offset);
      else live.delete(key);
    }
    return { replica, live: new Set(live.values()) };
  });
  if (states.every(({ live }) => live.size === 0)) {
    throw new Violation('lost', `${name}: no replica stores a value.`);
  }
  for (const one of states) {
    for (const other of states) {
      const offset = [...one.live].find((each) => !other.live.has(each));
      if (offset === undefined) continue;
      throw diverged(
        `offset ${offset} is the value of its key on ${one.replica}, and not on ${other.replica}`,
      );
    }
  }
}
