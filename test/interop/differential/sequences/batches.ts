import {
  BatchField,
  batchChecksum,
  buildBatch,
  COMPRESSIONS,
  type RecordInput,
  writeInt64,
} from '@tailrace/records';
import type { Sequence } from '../sequence.js';
import { upTo } from './known-topics.js';

export const FIRST_TIMESTAMP = 1_700_000_000_000;
export const TIMESTAMP_SPAN_MS = 50;
export const MAX_BATCH_BYTES = 2000;

const UNKNOWN_PRODUCER_ID = 2 ** 52;
const [APPEND_TIME, TRANSACTIONAL, CONTROL] = [0x08, 0x10, 0x20];

export function someRecords(s: Sequence, count = 1 + s.random.below(5)): RecordInput[] {
  const text = () => s.random.bytes(s.random.below(30)).toString('hex');
  const header = () => ({ key: s.pick(['h', 'é', '']), value: s.pick([null, '', text()]) });
  return upTo(count).map(() => ({
    key: s.pick(['', text(), text()]),
    value: s.pick([null, '', text(), text()]),
    headers: upTo(s.pick([0, 0, 1, 3])).map(header),
    timestamp: FIRST_TIMESTAMP + s.random.below(TIMESTAMP_SPAN_MS),
  }));
}

export function someCompression(s: Sequence) {
  return s.pick(['none', ...COMPRESSIONS] as const);
}

/** Batches that no careful producer sends. Null is not among them: Kafka never answers that. */
export function wrongBatches(s: Sequence): Record<string, () => Buffer> {
  const plain = () => buildBatch(someRecords(s, 3));
  const packed = () =>
    buildBatch(someRecords(s, 3), { compression: s.pick(['gzip', 'snappy', 'lz4'] as const) });
  const miscounted = (batch: Buffer) => {
    batch.writeInt32BE(4, BatchField.recordCount);
    batch.writeInt32BE(3, BatchField.lastOffsetDelta);
  };
  return {
    'a bad CRC': () => plain().fill(0, BatchField.crc, BatchField.attributes),
    'an oversize batch': () =>
      buildBatch([{ key: 'k', value: s.random.bytes(MAX_BATCH_BYTES), timestamp: FIRST_TIMESTAMP }]),
    'a null key': () =>
      buildBatch([...someRecords(s), { timestamp: FIRST_TIMESTAMP }], {
        compression: s.pick(['none', 'gzip'] as const),
      }),
    'no batch': () => Buffer.alloc(0),
    'two batches': () => Buffer.concat([plain(), plain()]),
    'a cut batch': () => plain().subarray(0, -3),
    'an old format': () => plain().fill(1, BatchField.magic, BatchField.crc),
    'a future format': () => plain().fill(3, BatchField.magic, BatchField.crc),
    'a base offset': () => edited(plain(), (batch) => writeInt64(batch, BatchField.baseOffset, 7)),
    'a leader epoch': () => edited(plain(), (batch) => batch.writeInt32BE(7, BatchField.leaderEpoch)),
    'a count that is not its offsets': () =>
      edited(plain(), (batch) => batch.writeInt32BE(2, BatchField.recordCount)),
    'a missing record': () => edited(plain(), miscounted),
    'an unknown codec': () => flagged(plain(), 7),
    'a control batch': () => flagged(plain(), CONTROL),
    'a transactional batch': () => flagged(plain(), TRANSACTIONAL),
    'no greatest timestamp': () =>
      edited(s.pick([plain, packed])(), (batch) => writeInt64(batch, BatchField.maxTimestamp, -1)),
    'a producer and no sequence': () =>
      buildBatch(someRecords(s), { producerId: UNKNOWN_PRODUCER_ID, baseSequence: -1 }),
  };
}

/** Batches that only one of the brokers takes, after which their logs differ. */
export function disputedBatches(s: Sequence): Record<string, Buffer> {
  return {
    "the broker's timestamp type": flagged(buildBatch(someRecords(s)), APPEND_TIME),
    'a timestamp in the far future': buildBatch([{ key: 'k', timestamp: 4 * FIRST_TIMESTAMP }]),
    'a first batch in mid-sequence': buildBatch(someRecords(s), {
      producerId: UNKNOWN_PRODUCER_ID,
      baseSequence: 5,
    }),
  };
}

function edited(batch: Buffer, edit: (batch: Buffer) => unknown): Buffer {
  edit(batch);
  batch.writeUInt32BE(batchChecksum(batch), BatchField.crc);
  return batch;
}

function flagged(batch: Buffer, bits: number): Buffer {
  return edited(batch, () => batch.writeInt16BE(bits, BatchField.attributes));
}
