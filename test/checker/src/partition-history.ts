import { Violation, type ViolationKind } from './violation.js';

/** A record whose receipt has not yet been matched with a sighting in the log. */
interface OpenRecord {
  readonly producer: number;
  failure?: 'not written' | 'may have been written';
  acknowledgedAt?: number;
  seenAt?: number;
}

/** How far one reader has come, and a hash of every record up to there. */
export interface Trail {
  readonly offset: number;
  readonly digest: number;
}

export const FIRST_TRAIL: Trail = { offset: 0, digest: 0 };

/** Two readers that disagree within this many records of the newest are told apart at once, with the offset. */
const RECENT_RECORDS = 4096;

/**
 * What clients have been told about one partition. Every method throws a `Violation` when what it is told cannot be
 * true together with the rest. A record is forgotten once its receipt and its first sighting agree, and lives on only in
 * the readers' digests, so memory follows the records in flight and the failed ones, not the length of the run.
 */
export class PartitionHistory {
  readonly #name: string;
  readonly #open = new Map<number, OpenRecord>();
  /** By offset: acknowledged records that no reader has reached. */
  readonly #promised = new Map<number, number>();
  readonly #lastAcknowledged = new Map<number, { id: number; offset: number }>();
  readonly #recent = new Uint32Array(RECENT_RECORDS);
  #sentCount = 0;
  #seenEnd = 0;
  #reportedEnd = 0;

  constructor(name: string) {
    this.#name = name;
  }

  /** Acknowledged records that no reader has reached. */
  get unreadCount(): number {
    return this.#promised.size;
  }

  get rememberedCount(): number {
    return this.#open.size;
  }

  /** Numbers a record that is about to be sent. */
  sending(producer: number): number {
    this.#open.set(this.#sentCount, { producer });
    return this.#sentCount++;
  }

  acknowledged(id: number, offset: number): void {
    const record = this.#open.get(id) as OpenRecord;
    const last = this.#lastAcknowledged.get(record.producer);
    if (last && id > last.id !== offset > last.offset) {
      this.#fail(
        'reordered',
        `one producer's records ${last.id} and ${id} got offsets ${last.offset} and ${offset}`,
      );
    }
    this.#lastAcknowledged.set(record.producer, { id, offset });
    record.acknowledgedAt = offset;
    if (record.seenAt !== undefined) {
      this.#match(id, record);
    } else if (offset < this.#seenEnd || this.#promised.has(offset)) {
      this.#fail(
        'lost',
        `record ${id} was acknowledged at offset ${offset}, which belongs to another record`,
      );
    } else {
      this.#promised.set(offset, id);
    }
  }

  failed(id: number, mayHaveBeenWritten: boolean): void {
    const record = this.#open.get(id) as OpenRecord;
    record.failure = mayHaveBeenWritten ? 'may have been written' : 'not written';
    if (record.seenAt !== undefined) this.#match(id, record);
  }

  /** Takes the record that a reader got next, and returns the reader's longer trail. */
  read(trail: Trail, offset: number, id: number | undefined): Trail {
    if (offset !== trail.offset) this.#fail('gap', `a reader at offset ${trail.offset} was given ${offset}`);
    if (id === undefined) this.#fail('damaged', `offset ${offset} holds a value that nobody sent`);
    if (offset === this.#seenEnd) {
      this.#firstSighting(offset, id);
    } else if (this.#seenEnd - offset <= RECENT_RECORDS && this.#recent[offset % RECENT_RECORDS] !== id) {
      const earlier = this.#recent[offset % RECENT_RECORDS];
      this.#fail('diverged', `offset ${offset} was read as record ${earlier}, and later as record ${id}`);
    }
    const mixed = Math.imul(trail.digest ^ id, 0x9e3779b1);
    return { offset: offset + 1, digest: (mixed ^ (mixed >>> 15)) + 1 };
  }

  /** Two readers at the same offset must have read the same records. */
  compare(one: Trail, other: Trail): void {
    if (one.offset === other.offset && one.digest !== other.digest) {
      this.#fail('diverged', `two readers got different records below offset ${one.offset}`);
    }
  }

  /** For one observer that asks for the end offset again and again, one question at a time. */
  reportedEnd(offset: number): void {
    if (offset < this.#reportedEnd) {
      this.#fail('end went backwards', `the end offset was ${this.#reportedEnd}, and later ${offset}`);
    }
    this.#reportedEnd = offset;
  }

  /** The final log has been read to its end, which is here. */
  finish({ offset }: Trail): void {
    for (const [at, id] of this.#promised) {
      this.#fail('lost', `record ${id} was acknowledged at offset ${at}, but the log ends at ${offset}`);
    }
    if (offset < this.#seenEnd) {
      this.#fail('lost', `a reader got offset ${this.#seenEnd - 1}, but the log ends at ${offset}`);
    }
    this.reportedEnd(offset);
  }

  #firstSighting(offset: number, id: number): void {
    const record = this.#open.get(id);
    if (id >= this.#sentCount)
      this.#fail('phantom', `offset ${offset} holds record ${id}, which was never sent`);
    if (!record || record.seenAt !== undefined) {
      this.#fail('duplicated', `record ${id} is in the log a second time, at offset ${offset}`);
    }
    record.seenAt = offset;
    const promised = this.#promised.get(offset) ?? id;
    if (promised !== id) {
      this.#fail('lost', `record ${promised} was acknowledged at offset ${offset}, which holds record ${id}`);
    }
    this.#promised.delete(offset);
    this.#recent[offset % RECENT_RECORDS] = id;
    this.#seenEnd++;
    if (record.failure || record.acknowledgedAt !== undefined) this.#match(id, record);
  }

  #match(id: number, { failure, acknowledgedAt, seenAt }: OpenRecord): void {
    if (failure === 'not written') {
      this.#fail('phantom', `record ${id} failed as certainly not written, but is at offset ${seenAt}`);
    }
    if (!failure && acknowledgedAt !== seenAt) {
      this.#fail(
        'misplaced',
        `record ${id} was acknowledged at offset ${acknowledgedAt}, but is at ${seenAt}`,
      );
    }
    this.#open.delete(id);
  }

  #fail(kind: ViolationKind, problem: string): never {
    throw new Violation(kind, `${this.#name}: ${problem}.`);
  }
}
