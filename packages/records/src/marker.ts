import { buildBatch, sealBatch } from './batch-builder.js';
import {
  BATCH_HEADER_BYTES,
  BatchField,
  CONTROL_BIT,
  readBatchHeader,
  TRANSACTIONAL_BIT,
} from './batch-header.js';

/** The serial of a marker that an operator asked for. It is outside the producer's count. */
export const NO_SERIAL = -1;
const SERIAL_RANGE = 2 ** 31;

/** Ends a producer's transaction in one partition. */
export interface Marker {
  readonly producerId: number;
  readonly epoch: number;
  /** Counts the producer's transactions, so that a late marker cannot end a later one. */
  readonly serial: number;
  readonly commit: boolean;
}

/**
 * A marker is Kafka's control batch of one record. The key is an int16 version and an int16 type, 0 to abort and 1 to
 * commit. The value is an int16 version and the int32 serial, in the place of Kafka's coordinator epoch.
 */
const TYPE_AT = BATCH_HEADER_BYTES + 7;
const SERIAL_AT = BATCH_HEADER_BYTES + 12;

export function buildMarker({ producerId, epoch, serial, commit }: Marker, timestamp: number): Buffer {
  const batch = buildBatch([{ key: Buffer.alloc(4), value: Buffer.alloc(6), timestamp }]);
  batch.writeInt16BE(TRANSACTIONAL_BIT | CONTROL_BIT, BatchField.attributes);
  batch.writeInt16BE(commit ? 1 : 0, TYPE_AT);
  batch.writeInt32BE(serial, SERIAL_AT);
  return sealBatch(batch, producerId, epoch);
}

/** `batch` starts with a whole marker. */
export function readMarker(batch: Buffer): Marker {
  const { producerId, producerEpoch: epoch } = readBatchHeader(batch);
  return {
    producerId,
    epoch,
    serial: batch.readInt32BE(SERIAL_AT),
    commit: batch.readInt16BE(TYPE_AT) === 1,
  };
}

/** Serials wrap to 0 after 2³¹ − 1. */
export function advanceSerial(serial: number, count: number): number {
  return (serial + count + SERIAL_RANGE) % SERIAL_RANGE;
}

export function isSerialAfter(serial: number, other: number): boolean {
  const distance = advanceSerial(serial, -other);
  return distance > 0 && distance < SERIAL_RANGE / 2;
}
