import { keyOf, Violation } from '@tailrace/checker';
import type { Disk, DiskFile } from '@tailrace/platform';
import {
  BATCH_HEADER_BYTES,
  BATCH_MAGIC,
  BatchField,
  batchChecksum,
  readBatchHeader,
  readRecords,
} from '@tailrace/records';
import type { Partition } from '@tailrace/rpc';

interface Acknowledged {
  readonly offset: number;
  readonly name: string;
}

/**
 * Knows which records each broker has really synced, by finding batches in whatever it writes, in any file. With that it
 * checks what makes an election safe: every replica that may lead without question holds every acknowledged record.
 */
export class Durability {
  readonly #topic: string;
  /** By broker id: the names of records. */
  readonly #synced = new Map<number, Set<string>>();
  readonly #namesInBatch = new Map<string, string[]>();
  /** By partition. */
  readonly #acknowledged: Acknowledged[][] = [];
  /** By broker id, then partition: how many of the acknowledged records have been checked there. */
  readonly #checked = new Map<number, number[]>();

  constructor(topic: string) {
    this.#topic = topic;
  }

  watch(brokerId: number, disk: Disk): Disk {
    // By path, since a file may be closed after a write and opened again for the sync.
    const unsynced = new Map<string, string[]>();
    const keep = (names: readonly string[]) => {
      const synced = this.#syncedBy(brokerId);
      for (const name of names) synced.add(name);
    };
    const open: Disk['open'] = async (path, mode) => {
      const file = await disk.open(path, mode);
      const [write, sync] = [file.write.bind(file), file.sync.bind(file)];
      const watched: Pick<DiskFile, 'write' | 'sync'> = {
        write: async (sources, position) => {
          const names = this.#recordsIn(Buffer.concat(sources));
          await write(sources, position);
          if (mode === 'write-through') keep(names);
          else unsynced.set(path, [...(unsynced.get(path) ?? []), ...names]);
        },
        sync: async () => {
          const names = unsynced.get(path) ?? [];
          unsynced.delete(path);
          await sync();
          keep(names);
        },
      };
      return Object.assign(file, watched);
    };
    return { ...disk, open };
  }

  /** The broker has come back with an empty disk. */
  forget(brokerId: number): void {
    this.#synced.delete(brokerId);
    this.#checked.delete(brokerId);
  }

  acknowledged(partition: Partition, offset: number, value: Buffer): void {
    const name = nameOf(keyOf(this.#topic, partition.partition), offset, value);
    this.#acknowledged[partition.partition] ??= [];
    this.#acknowledged[partition.partition]?.push({ offset, name });
    this.checkHolders(partition);
  }

  /** Throws unless each replica that is in sync or eligible, and not unsure, has synced every acknowledged record. */
  checkHolders({ partition, inSync, eligible, unsure, deletedBelow }: Partition): void {
    const acknowledged = this.#acknowledged[partition] ?? [];
    for (const brokerId of [...inSync, ...eligible]) {
      if (unsure.includes(brokerId)) continue;
      const checked = this.#checked.get(brokerId) ?? [];
      for (const { offset, name } of acknowledged.slice(checked[partition])) {
        if (offset < deletedBelow || this.#syncedBy(brokerId).has(name)) continue;
        throw new Violation(
          'lost',
          `${this.#topic}/${partition}: offset ${offset} is acknowledged, but broker ${brokerId}, which may lead, ` +
            'has not synced it.',
        );
      }
      checked[partition] = acknowledged.length;
      this.#checked.set(brokerId, checked);
    }
  }

  #syncedBy(brokerId: number): Set<string> {
    const synced = this.#synced.get(brokerId) ?? new Set();
    this.#synced.set(brokerId, synced);
    return synced;
  }

  #recordsIn(bytes: Buffer): string[] {
    const names: string[] = [];
    for (let from = 0; ; ) {
      const start = bytes.indexOf(BATCH_MAGIC, from + BatchField.magic) - BatchField.magic;
      if (start < 0 || start + BATCH_HEADER_BYTES > bytes.length) return names;
      const batch = batchAt(bytes, start);
      if (batch) names.push(...this.#recordsOf(batch));
      from = start + (batch?.length ?? 1);
    }
  }

  #recordsOf(batch: Buffer): string[] {
    const { baseOffset, crc } = readBatchHeader(batch);
    const key = `${baseOffset} ${crc}`;
    const names =
      this.#namesInBatch.get(key) ??
      readRecords(batch)
        .filter(({ key }) => String(key).startsWith(`${this.#topic}/`))
        .map((record) => nameOf(String(record.key), record.offset, record.value));
    this.#namesInBatch.set(key, names);
    return names;
  }
}

function batchAt(bytes: Buffer, start: number): Buffer | undefined {
  const sizeBytes = bytes.readInt32BE(start + BatchField.length) + BatchField.leaderEpoch;
  if (sizeBytes < BATCH_HEADER_BYTES || start + sizeBytes > bytes.length) return undefined;
  const batch = bytes.subarray(start, start + sizeBytes);
  return batch.readUInt32BE(BatchField.crc) === batchChecksum(batch) ? batch : undefined;
}

/** A workload's value starts with a number that is unique in its partition. */
function nameOf(key: string, offset: number, value: Buffer | null): string {
  return `${key} ${offset} ${value?.readUInt32LE()}`;
}
